/** An endpoint's `types` as stored: one pattern to a line, or null for every type. */
export type StoredTypes = string | null

export const storeTypes = (types: readonly string[] | null | undefined): StoredTypes =>
  types?.join('\n') ?? null
export const listTypes = (stored: StoredTypes) => stored?.split('\n') ?? null

/** What a wildcard pattern's types begin with: `order.` for `order.*`. Undefined for an exact pattern. */
export const prefixOf = (pattern: string) => (pattern.endsWith('*') ? pattern.slice(0, -1) : undefined)

export function matchesType(patterns: readonly string[] | null | undefined, type: string): boolean {
  if (!patterns) return true
  return patterns.some((pattern) => {
    const prefix = prefixOf(pattern)
    return prefix === undefined ? type === pattern : type.startsWith(prefix)
  })
}
