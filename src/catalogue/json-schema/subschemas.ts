// Where a JSON Schema holds other schemas.
import { isObject } from '../../routing/json.js'

export type Schema = Record<string, unknown>

/** Keywords whose subschemas apply to the same value as their parent does. */
export const SAME_VALUE = [
  'allOf',
  'anyOf',
  'oneOf',
  'not',
  'if',
  'then',
  'else',
  'dependentSchemas',
  'dependencies',
]
const ALL = [
  ...SAME_VALUE,
  ...['properties', 'patternProperties', 'additionalProperties', 'unevaluatedProperties', 'propertyNames'],
  ...['items', 'prefixItems', 'additionalItems', 'unevaluatedItems', 'contains', '$defs', 'definitions'],
]
/** Keywords that hold an object of subschemas by name. */
const BY_NAME = [
  'dependentSchemas',
  'dependencies',
  'properties',
  'patternProperties',
  '$defs',
  'definitions',
]

export function childrenOf(schema: Schema, keywords = ALL): [child: Schema, path: string][] {
  return keywords
    .flatMap((keyword): [unknown, string][] => {
      const value = schema[keyword]
      const holdsMany = Array.isArray(value) || (isObject(value) && BY_NAME.includes(keyword))
      if (!holdsMany) return [[value, keyword]]
      return Object.entries(value).map(([name, child]) => [child, `${keyword}.${name}`])
    })
    .filter((entry): entry is [Schema, string] => isObject(entry[0]))
}

/** A schema and every schema inside it, each with its dotted place. */
export function* subschemasOf(schema: unknown, place: string): Generator<[Schema, string]> {
  if (!isObject(schema)) return
  yield [schema, place]
  for (const [child, path] of childrenOf(schema)) yield* subschemasOf(child, `${place}.${path}`)
}

export const pointerNames = (pointer: string) =>
  pointer
    .split('/')
    .slice(1)
    .map((name) => name.replaceAll('~1', '/').replaceAll('~0', '~'))
