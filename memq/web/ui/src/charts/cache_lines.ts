// A type's members, cut into the cache lines that they lie in.

const LINE_BYTES = 64;

export interface Piece<T> {
  member: T;
  start: number; // Within the line.
  size: number;
  lane: number; // Members of a union, and bit-fields, overlap.
}

// Lines that lie wholly inside one member, such as a long array, are left out.
export function cacheLines<T extends { byte_offset: number; size: number }>(all: T[]) {
  const members = all.filter(({ size }) => size > 0).sort((a, b) => a.byte_offset - b.byte_offset);
  const ends = members.flatMap(({ byte_offset, size }) => [byte_offset, byte_offset + size - 1]);
  const offsets = [...new Set(ends.map((end) => end - (end % LINE_BYTES)))].sort((a, b) => a - b);
  return offsets.map((offset) => {
    const taken: number[] = [];
    const pieces = members.flatMap((member): Piece<T>[] => {
      const start = Math.max(0, member.byte_offset - offset);
      const stop = Math.min(LINE_BYTES, member.byte_offset + member.size - offset);
      if (stop <= start) return [];
      const free = taken.findIndex((end) => end <= start);
      const lane = free < 0 ? taken.length : free;
      taken[lane] = stop;
      return [{ member, start, size: stop - start, lane }];
    });
    return { offset, pieces };
  });
}
