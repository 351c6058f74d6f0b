// Short and distinct forms of the names of C++ and Rust. This is memq/common/abridge.c, which a test holds it
// to; it too works on the bytes of UTF-8.

const LONGEST_LIST = 32;
const LONGEST_HEAD = LONGEST_LIST - '...#123456'.length;
const MAX_NESTING = 200;

// A word, or one character. The brackets in `operator<<` and `->` belong to them.
const TOKEN =
  /->|operator(?![\w\x80-\xff])(?:[+*/%^&|~!=,]+|<<=|<=>|>>=|->\*?|<<|>>|[<>]=?|\(\)|\[]|[-=]*)(?: (?=<))?|[\w\x80-\xff]+|[^]/g;
const NAME = /^[\w\x80-\xff:>\]}]/;

// The index of the bracket that closes the one at `at` on the same line.
function endOfList(tokens: string[], at: number): number | null {
  const opener = tokens[at];
  const closer = opener === '<' ? '>' : ')';
  for (let depth = 0; at < tokens.length && tokens[at] !== '\n' && depth < MAX_NESTING; at++) {
    if (tokens[at] === opener) depth++;
    if (tokens[at] === closer && --depth === 0) return at;
  }
  return null;
}

function hashOf(list: string): string {
  let hash = 2166136261;
  for (const byte of list) hash = Math.imul(hash ^ byte.charCodeAt(0), 16777619);
  return ((hash ^ (hash >>> 24)) & 0xffffff).toString(16).padStart(6, '0');
}

// The items without their scopes and their own lists, as many as fit.
function headOf(list: string): string {
  let outer = '';
  let depth = 0;
  for (const [part] of list.matchAll(/->|[^]/g)) {
    if (part === '<' || part === '(') depth++;
    if (!depth) outer += part;
    else if (part === '>' || part === ')') depth--;
  }
  const bare = outer.replace(/(?<=^|[ ,&*[])[^ ,&*[]*::/g, '').replace(/ +$/, '');
  return bare.length <= LONGEST_HEAD ? bare : bare.slice(0, Math.max(0, bare.lastIndexOf(',', LONGEST_HEAD)));
}

function abridgeBytes(text: string): string {
  const tokens = text.match(TOKEN) ?? [];
  let short = '';
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at];
    short += token;
    if ((token !== '<' && token !== '(') || !NAME.test(tokens[at - 1] ?? '')) continue;
    const end = endOfList(tokens, at);
    if (end === null) {
      while (at + 1 < tokens.length && tokens[at + 1] !== '\n') short += tokens[++at];
      continue;
    }
    const list = tokens.slice(at + 1, end).join('');
    const isScope = /^(#|::| const::)/.test(tokens.slice(end + 1, end + 5).join(''));
    if (list.length <= LONGEST_LIST || (token === '(' && !isScope)) continue;
    short += `${headOf(list)}...#${hashOf(list)}`;
    at = end - 1;
  }
  return short;
}

export function abridge(text: string): string {
  if (!/[<(]/.test(text)) return text;
  const bytes = Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join('');
  return new TextDecoder().decode(Uint8Array.from(abridgeBytes(bytes), (byte) => byte.charCodeAt(0)));
}
