/** What a writer leaves in a draft for the PM to fill in or check. */
const MARK = /(\[(?:Gap|Assumption|Changed): [^\]\n]{1,2000}\])/;

/** The text in parts, of which every second one is a mark. */
export const splitAtMarks = (text: string) => text.split(MARK);

/** The server lists gaps and changed lines itself. */
export const countAssumptions = (text: string) =>
  splitAtMarks(text).filter((part, at) => at % 2 && part.startsWith("[Assumption")).length;
