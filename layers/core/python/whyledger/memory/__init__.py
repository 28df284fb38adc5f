"""Four tiers of memory. `system.MemorySystem` is the way in, and `tools` gives it to an agent.

Text comes in through `intake`, `tiers.turns` and `domain`. `store` holds it under the rules in
`tiers`, and `engines` carry it up. `recall` gets it back, and `erasure` takes it out.
"""
