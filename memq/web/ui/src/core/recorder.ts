// What the target's recorder measures. A page has one target, so this is set once, before anything is drawn.
let native = false;

export const setNative = (value: boolean) => void (native = value);

// Then times are nanoseconds, and there are no accesses or instructions.
export const isNative = () => native;

const NEEDS_VALGRIND =
  /^((total_)?instructions|calls|reads|writes|(read|written|unwritten|unread|untouched|(peak_)?stack)_bytes)(_by_call)?$/;

export const isMeasured = (column: string) => !native || !NEEDS_VALGRIND.test(column);

// The choices that remain, of which the first always does.
export const measured = <T extends string>([first, ...rest]: readonly [T, ...T[]]): [T, ...T[]] => [
  first,
  ...rest.filter(isMeasured),
];
