"""A base for models that a process may never use."""

from pydantic import BaseModel, ConfigDict


class DeferredModel(BaseModel):
    """Built at its first use. Building every model on import would slow each cold start."""

    model_config = ConfigDict(defer_build=True)
