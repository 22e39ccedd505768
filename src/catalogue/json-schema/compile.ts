import { createRequire } from 'node:module'
import type { Ajv, ErrorObject, Options, ValidateFunction } from 'ajv'
import { HookwellError, invalidInput, messageOf } from '../../errors.js'
import { checkJson, isObject } from '../../routing/json.js'
import { runWithin } from '../../routing/time-limit.js'
import { MAX_JSON_DEPTH } from '../../values/json-text.js'
import { checkTuplesLast, correctKeywords } from './keywords.js'
import { toRegExp } from './patterns.js'
import { makePlain } from './plain-schema.js'
import { pointerNames, type Schema } from './subschemas.js'
import { addUnevaluated } from './unevaluated.js'

export interface Mismatch {
  /** Dotted, from the top of the data, such as `lines.0.sku`. It is empty for the data as a whole. */
  path: string
  problem: string
}

const MAX_BYTES = 128 * 1024
const MAX_DEPTH = 64
const COMPILE_LIMIT_MS = 2000
const VALIDATE_LIMIT_MS = 250

/** Without these keywords, a check's work is at most the size of the schema times that of the data. */
const UNBOUNDED_KEYWORD =
  /"(pattern|patternProperties|format|\$ref|\$dynamicRef|\$recursiveRef|unevaluated\w+|multipleOf)":/
/** Up to this product of the two sizes, a check is too short to need a watchdog. */
const SMALL_WORK = 20_000_000

/** The name under which a schema is given to its Ajv. */
const KEY = 'schema'

const DRAFTS = {
  '2020-12': { module: 'ajv/dist/2020.js', id: 'https://json-schema.org/draft/2020-12/schema' },
  'draft-07': { module: 'ajv', id: 'http://json-schema.org/draft-07/schema' },
}
type Draft = keyof typeof DRAFTS

// Ajv is loaded when the first schema is compiled, and synchronously, for the sake of publishSync.
const require = createRequire(import.meta.url)
const metaValidators: Partial<Record<Draft, ValidateFunction>> = {}

/**
 * Checks a JSON Schema, and returns a function that finds a fault in parsed JSON. Nothing is fetched.
 * A check that overruns its time limit is stopped and reported as a mismatch. Compiling takes
 * milliseconds, so keep the result.
 */
export function compileSchema(schema: unknown, field = 'schema'): (data: unknown) => Mismatch | undefined {
  if (!isObject(schema) && typeof schema !== 'boolean') {
    throw invalidInput(field, 'must be a JSON Schema, such as { "type": "object" }')
  }
  // TypeBox marks its schemas with symbols, which mean nothing to a check.
  checkJson(schema, field, { maxBytes: MAX_BYTES, maxDepth: MAX_DEPTH, symbolKeys: 'ignore' })
  const text = JSON.stringify(schema)
  const validate = compile(JSON.parse(text), field)
  const smallData = UNBOUNDED_KEYWORD.test(text) ? 0 : SMALL_WORK / text.length

  return (data) => {
    let isValid = false
    const check = () => {
      isValid = validate(data)
    }
    try {
      if (smallData > 0 && sizeLeft(data, smallData, 0) >= 0) check()
      else if (!runWithin(VALIDATE_LIMIT_MS, check)) {
        return { path: '', problem: `could not be checked against its schema in ${VALIDATE_LIMIT_MS} ms` }
      }
    } catch (error) {
      if (!(error instanceof RangeError)) throw error
      return { path: '', problem: 'could not be checked, because it or its schema nests too deeply' }
    }
    return isValid ? undefined : describe(validate.errors)
  }
}

function compile(schema: Record<string, unknown> | boolean, field: string): ValidateFunction {
  const draft = draftOf(schema, field)
  const fitsDraft = metaValidator(draft)
  if (!fitsDraft(schema as unknown)) {
    const { path, problem } = describe(fitsDraft.errors)
    throw invalidInput(path ? `${field}.${path}` : field, problem)
  }

  const ajv = newAjv(draft, {
    meta: false,
    validateSchema: false,
    ownProperties: true,
    inlineRefs: false,
    code: { optimize: false, regExp: Object.assign((pattern: string) => toRegExp(pattern), { code: '' }) },
  })
  require('ajv-formats')(ajv, { keywords: false })

  let validate: ValidateFunction | undefined
  try {
    runWithin(COMPILE_LIMIT_MS, () => {
      validate = isObject(schema) ? compileWith(ajv, draft, schema, field) : ajv.compile(schema)
    })
  } catch (error) {
    if (error instanceof HookwellError) throw error
    throw invalidInput(field, `cannot be used: ${messageOf(error)}`)
  }
  if (!validate) throw invalidInput(field, 'is too complex to compile')
  return validate
}

/** `ajv` is this schema's own, so that it cannot refer to another schema. */
function compileWith(ajv: Ajv, draft: Draft, schema: Schema, field: string): ValidateFunction {
  const plain = makePlain(schema, field)
  correctKeywords(ajv.removeKeyword('id'), plain.parts)
  const compileParts = draft === '2020-12' ? addUnevaluated(ajv, KEY, plain) : undefined
  checkTuplesLast(ajv)
  const validate = ajv.addSchema(schema, KEY).getSchema(KEY) as ValidateFunction
  compileParts?.()
  return validate
}

/** A schema that names no draft is 2020-12, unless only draft 7 allows it. */
function draftOf(schema: unknown, field: string): Draft {
  const named = isObject(schema) ? schema.$schema : undefined
  if (named === undefined) {
    return !metaValidator('2020-12')(schema) && metaValidator('draft-07')(schema) ? 'draft-07' : '2020-12'
  }
  const [, draft] =
    /^https?:\/\/json-schema\.org\/(?:draft\/)?(2020-12|draft-07)\/schema#?$/.exec(
      typeof named === 'string' ? named.trim() : '',
    ) ?? []
  if (draft) return draft as Draft
  throw invalidInput(`${field}.$schema`, `must be ${DRAFTS['2020-12'].id} or ${DRAFTS['draft-07'].id}`)
}

function newAjv(draft: Draft, options: Options): Ajv {
  const Validator: typeof Ajv = require(DRAFTS[draft].module)
  return new Validator({ strict: false, logger: false, ...options })
}

function metaValidator(draft: Draft): ValidateFunction {
  // In a schema, uniqueItems only guards against harmless repeats, and takes quadratic time to do it.
  metaValidators[draft] ??= newAjv(draft, {})
    .removeKeyword('uniqueItems')
    .getSchema(DRAFTS[draft].id) as ValidateFunction
  return metaValidators[draft]
}

/** Subtracts roughly the length of `value` as JSON from `budget`, and stops once that is negative. */
function sizeLeft(value: unknown, budget: number, depth: number): number {
  if (typeof value === 'string') return budget - value.length - 8
  if (typeof value !== 'object' || value === null) return budget - 8
  if (depth > MAX_JSON_DEPTH) return -1
  let left = budget - 8
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    if (left < 0) break
    const item = (value as Record<string, unknown>)[key]
    left = sizeLeft(item, left - (typeof key === 'string' ? key.length : 0), depth + 1)
  }
  return left
}

/** When every branch of a choice fails, the one that got furthest into the data says the most. */
function describe(errors: ErrorObject[] | null | undefined): Mismatch {
  const faults = (errors ?? []).map(({ instancePath, keyword, params, message = 'is not valid' }) => {
    const names = pointerNames(instancePath)
    const extra = params.additionalProperty
    if (extra !== undefined) return { names: [...names, extra], problem: 'is not a known field' }
    if (params.missingProperty !== undefined) {
      return { names: [...names, params.missingProperty], problem: 'is required' }
    }
    if (keyword === 'false schema') return { names, problem: 'is not allowed' }
    if (params.allowedValues)
      return { names, problem: `must be one of ${JSON.stringify(params.allowedValues)}` }
    return { names, problem: message }
  })
  const { names, problem } = faults.reduce((best, fault) =>
    fault.names.length > best.names.length ? fault : best,
  )
  return { path: names.join('.').slice(0, 200), problem: problem.slice(0, 300) }
}
