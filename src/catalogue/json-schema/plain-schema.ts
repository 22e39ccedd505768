// Rewrites a JSON Schema into the plain part of the language, on which validators agree.
import { invalidInput, messageOf } from '../../errors.js'
import { toRegExp } from './patterns.js'
import { resolveReferences } from './references.js'
import type { Schema } from './subschemas.js'

export interface PlainSchema {
  /** The schema itself and every schema inside it. */
  parts: Schema[]
  /** What each part's `$ref` means. */
  targets: Map<Schema, Schema>
  /** Where each part is, such as `#/properties/total`. */
  pointers: Map<unknown, string>
}

const NAMING = ['$id', '$anchor', '$dynamicAnchor', '$recursiveAnchor']
/** Beside `type` and `enum`, the keywords that can refuse null. */
const MAY_REFUSE_NULL = ['const', '$ref', 'allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else']

/**
 * Changes `root` in place, and keeps its meaning. Every reference becomes a `$ref` with a pointer from the
 * top, and `nullable` is spelled out. Throws, naming the place, for what could not be judged rightly.
 */
export function makePlain(root: Schema, field: string): PlainSchema {
  const { places, references } = resolveReferences(root, field)
  for (const [part, place] of places) refuseUnsupported(part, place)
  const parts = [...places.keys()]

  const targets = new Map<Schema, Schema>()
  for (const { holder, keyword, target } of references) {
    delete holder[keyword]
    if (typeof target === 'boolean') addCondition(holder, target)
    else {
      const own = targets.has(holder) ? addCondition(holder, {}) : holder
      // It stands in for the pointer, which is known once nothing more will move.
      own.$ref = '#'
      targets.set(own, target)
    }
  }
  for (const part of places.keys()) {
    for (const keyword of NAMING) delete part[keyword]
    const moved = part.nullable === true ? allowNull(part) : undefined
    delete part.nullable
    if (moved) parts.push(moved)
    const target = targets.get(part)
    if (moved && target) targets.set(moved, target).delete(part)
  }

  const pointers = new Map<unknown, string>()
  addPointers(root, '#', pointers)
  for (const [holder, target] of targets) holder.$ref = pointers.get(target)
  return { parts, targets, pointers }
}

function refuseUnsupported(part: Schema, place: string): void {
  if (part.$async) throw invalidInput(`${place}.$async`, 'is not supported')
  // Ajv passes over this name.
  for (const keyword of ['properties', 'patternProperties', 'dependentSchemas', 'dependencies']) {
    if (Object.hasOwn(Object(part[keyword]), '__proto__'))
      throw invalidInput(`${place}.${keyword}`, 'cannot use the name __proto__')
  }
  if (typeof part.pattern === 'string') checkPattern(part.pattern, `${place}.pattern`)
  for (const pattern of Object.keys(part.patternProperties ?? {})) {
    checkPattern(pattern, `${place}.patternProperties`)
  }
}

function checkPattern(pattern: string, place: string): void {
  try {
    toRegExp(pattern)
  } catch (error) {
    throw invalidInput(place, messageOf(error))
  }
}

function addCondition(schema: Schema, condition: Schema | boolean): Schema {
  schema.allOf = [...(Array.isArray(schema.allOf) ? schema.allOf : []), condition]
  return condition as Schema
}

/** Returns the new part, if some keywords had to move into one. */
function allowNull(schema: Schema): Schema | undefined {
  if (schema.type !== undefined) schema.type = [...new Set([schema.type, 'null'].flat())]
  if (Array.isArray(schema.enum) && !schema.enum.includes(null)) schema.enum.push(null)
  const keywords = MAY_REFUSE_NULL.filter((keyword) => keyword in schema)
  if (keywords.length === 0) return undefined
  const moved = Object.fromEntries(keywords.map((keyword) => [keyword, schema[keyword]]))
  for (const keyword of keywords) delete schema[keyword]
  schema.anyOf = [moved, { type: 'null' }]
  return moved
}

function addPointers(value: unknown, pointer: string, pointers: Map<unknown, string>): void {
  if (typeof value !== 'object' || value === null) return
  pointers.set(value, pointer)
  for (const [name, child] of Object.entries(value)) {
    const escaped = encodeURIComponent(name.toWellFormed().replaceAll('~', '~0').replaceAll('/', '~1'))
    addPointers(child, `${pointer}/${escaped.replaceAll('%24', '$')}`, pointers)
  }
}
