// The C library has so many files and variables that they would bury the program's.
import { useText } from '../core/route';
import { Toggle } from './controls';

const MODULES = ['libc.so*', 'libm.so*', 'ld-*.so*', 'vgpreload_*'];
const ELSEWHERE = `NOT ifnull(${MODULES.map((name) => `module GLOB '*/${name}'`).join('\n  OR ')}, 0)`;

// A condition on the column `module`, and the control for it.
export function useLibcFilter() {
  return {
    condition: useText('libc') === null ? ELSEWHERE : 'true',
    control: <Toggle name="libc">Include the C library</Toggle>,
  };
}
