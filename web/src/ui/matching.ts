// Accents, the optional vowel marks of Hebrew and Arabic, and what cannot be seen.
const PASSED_OVER = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u05c1-\u05c2]|[\u064b-\u065f]|\p{Cf}/gu;

const folded = (text: string) => text.normalize("NFKD").replace(PASSED_OVER, "").toLowerCase();

/** Whether each typed word is somewhere in the texts, in any letter case and with any accents. */
export function matches(typed: string, texts: (string | null | undefined)[]) {
  const words = folded(typed).split(/\s+/).filter(Boolean);
  const text = words.length > 0 ? folded(texts.join(" ")) : "";
  return words.every((word) => text.includes(word));
}
