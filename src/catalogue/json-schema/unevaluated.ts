// `unevaluatedProperties` and `unevaluatedItems`. Ajv decides much of what was evaluated when it compiles,
// and so is wrong beside `if`, `contains` and some choices. These work it out for each value.
import type { Ajv, ErrorObject, FuncKeywordDefinition, ValidateFunction } from 'ajv'
import { isObject } from '../../routing/json.js'
import { toRegExp } from './patterns.js'
import type { PlainSchema } from './plain-schema.js'
import type { Schema } from './subschemas.js'

type Keyword = 'unevaluatedProperties' | 'unevaluatedItems'
type Value = Record<string, unknown>

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])

/**
 * Replaces the two keywords. They judge parts of the schema one by one, so call the function that this
 * returns once the schema has been added to `ajv` under `key`, to compile those parts.
 */
export function addUnevaluated(ajv: Ajv, key: string, { parts, targets, pointers }: PlainSchema): () => void {
  const validators = new Map<unknown, ValidateFunction>()
  const patterns = new Map<Schema, RegExp[]>()
  const fits = (schema: unknown, value: unknown) =>
    typeof schema === 'boolean' ? schema : (validators.get(schema) as ValidateFunction)(value)

  /** The schemas that apply to the same value, and whose evaluations count for their parent. */
  function applied(schema: Schema, value: Value): unknown[] {
    const choices = [...listOf(schema.anyOf), ...listOf(schema.oneOf)].filter((each) => fits(each, value))
    const branch =
      schema.if === undefined ? [] : fits(schema.if, value) ? [schema.if, schema.then] : [schema.else]
    const dependent = [schema.dependentSchemas, schema.dependencies]
      .flatMap((byName) => Object.entries(byName ?? {}))
      .filter(([name]) => !Array.isArray(value) && Object.hasOwn(value, name))
      .map(([, each]) => each)
    return [targets.get(schema), ...listOf(schema.allOf), ...choices, ...branch, ...dependent]
  }

  function evaluates(schema: Schema, value: Value, name: string): boolean {
    if (Array.isArray(value)) {
      if (schema.items !== undefined || Number(name) < listOf(schema.prefixItems).length) return true
      return schema.contains !== undefined && fits(schema.contains, value[name])
    }
    if (schema.additionalProperties !== undefined || Object.hasOwn(Object(schema.properties), name))
      return true
    return patterns.get(schema)?.some((pattern) => pattern.test(name)) ?? false
  }

  function unevaluated(keyword: Keyword, parent: Schema, value: Value): string[] {
    let names = Object.keys(value)
    const schemas = new Set([parent])
    for (const schema of schemas) {
      if (schema !== parent && schema[keyword] !== undefined) return []
      names = names.filter((name) => !evaluates(schema, value, name))
      if (names.length === 0) break
      for (const each of applied(schema, value)) if (isObject(each)) schemas.add(each)
    }
    return names
  }

  const define = (keyword: Keyword, type: 'object' | 'array'): FuncKeywordDefinition => ({
    keyword,
    type,
    compile(schema: unknown, parent: Schema) {
      const check = (value: Value, { instancePath = '' } = {}) => {
        const name = unevaluated(keyword, parent, value).find((each) => !fits(schema, value[each]))
        if (name === undefined) return true
        const path = `${instancePath}/${name.replaceAll('~', '~0').replaceAll('/', '~1')}`
        const message = type === 'object' ? 'is not a known field' : 'is not allowed'
        const errors = validators.get(schema)?.errors ?? [{ keyword, instancePath: '', params: {}, message }]
        check.errors = errors.map((error) => ({ ...error, instancePath: path + error.instancePath }))
        return false
      }
      check.errors = [] as Partial<ErrorObject>[]
      return check
    },
  })

  ajv.opts.unevaluated = false
  ajv.removeKeyword('unevaluatedProperties').addKeyword(define('unevaluatedProperties', 'object'))
  ajv.removeKeyword('unevaluatedItems').addKeyword(define('unevaluatedItems', 'array'))

  return () => {
    if (!parts.some((part) => 'unevaluatedProperties' in part || 'unevaluatedItems' in part)) return
    for (const part of parts) {
      patterns.set(part, Object.keys(part.patternProperties ?? {}).map(toRegExp))
      const judged = [
        part.anyOf,
        part.oneOf,
        part.if,
        part.contains,
        part.unevaluatedProperties,
        part.unevaluatedItems,
      ]
      for (const each of judged.flat().filter(isObject)) {
        validators.set(each, ajv.getSchema(key + pointers.get(each)) as ValidateFunction)
      }
    }
  }
}
