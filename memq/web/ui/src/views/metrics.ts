// What a site can be measured by, and the kinds of site.
import { labelOf } from '../core/format';

export const SITE_METRICS = [
  'allocated_bytes',
  'bytes_at_peak',
  'live_bytes',
  'allocs',
  'live_objects',
  'temporary_allocs',
  'realloc_copied_bytes',
  'unwritten_bytes',
  'unread_bytes',
  'reads',
  'writes',
  'read_bytes',
  'written_bytes',
] as const;

export const SITE_KINDS = ['heap', 'pool', 'mmap'] as const;

export const describeMetric = (metric: string) =>
  /^(read|writ)/.test(metric) ? `${labelOf(metric)}, by allocation` : labelOf(metric);
