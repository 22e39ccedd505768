import type { StandardSchemaV1 } from '@standard-schema/spec'
import { distance } from 'fastest-levenshtein'
import type { Context } from '../context.js'
import { type HookwellError, invalidInput, messageOf } from '../errors.js'
import type { PostgresTransaction, SqliteTransaction } from '../store/contract.js'
import type { NewEvent } from '../store/records.js'
import { createThrottle } from '../telemetry/logger.js'
import { dataOfEnvelope } from '../values/envelope.js'
import { JsonText } from '../values/json-text.js'
import { pathOfIssue } from '../values/standard-schema.js'
import type { CachedType } from './cache.js'
import { compileSchema } from './json-schema/compile.js'

/** An event that is ready to store, with the `data` that the caller gave. `path` prefixes field names in errors. */
export interface BuiltEvent {
  event: NewEvent
  data: unknown
  path: string
}

export interface EventChecker {
  check(events: BuiltEvent[], tx: PostgresTransaction | undefined): Promise<void>
  checkSync(event: BuiltEvent, tx: SqliteTransaction): void
}

type Validator = ReturnType<typeof compileSchema>
type Validation = StandardSchemaV1.Result<unknown>

const validators = new WeakMap<CachedType, Validator>()
const throttles = new WeakMap<object, ReturnType<typeof createThrottle>>()
const utf8 = new TextDecoder()

/**
 * Checks events against the `events` option and, unless the setting `catalogue` is off, against the stored
 * catalogue. A type in `events` is checked by that schema alone, so each version of an app follows its own
 * code during a deploy. Returns undefined if there is nothing to check.
 */
export function createEventChecker({ settings, catalogue, logger }: Context): EventChecker | undefined {
  const { catalogue: mode, events: declared = {} } = settings
  if (mode === 'off' && settings.events === undefined) return undefined

  const declaredSchema = (type: string) => (Object.hasOwn(declared, type) ? declared[type] : undefined)
  const needsCatalogue = ({ event }: BuiltEvent) => mode !== 'off' && !declaredSchema(event.type)

  /** An event that is published as `body` has no data to validate. */
  function validateDeclared({ event, data }: BuiltEvent): Validation | Promise<Validation> | undefined {
    if (event.dataOffset === null) return undefined
    return declaredSchema(event.type)?.['~standard'].validate(
      data instanceof JsonText ? JSON.parse(data.text) : data,
    )
  }

  function faultAgainstCatalogue({ event, path }: BuiltEvent): HookwellError | undefined {
    const type = catalogue.types.get(event.type)
    if (!type) return invalidInput(`${path}type`, `${JSON.stringify(event.type)} is not in the catalogue`)
    if (type.schema === null || event.dataOffset === null) return undefined
    // The schema describes what the receiver gets, so it is given the JSON and not the caller's objects.
    const sent = JSON.parse(utf8.decode(dataOfEnvelope(event.body, event.dataOffset)))
    const mismatch = validatorOf(event.type, type, logger)(sent)
    return mismatch && invalidInput(`${path}data${mismatch.path && `.${mismatch.path}`}`, mismatch.problem)
  }

  /** Finding the nearest name takes a pass over the catalogue, so it waits until the fault is reported. */
  function withAdvice(fault: HookwellError, { event: { type }, path }: BuiltEvent): HookwellError {
    if (catalogue.types.has(type)) return fault
    const nearest = nearestName(type, [...Object.keys(declared), ...catalogue.types.keys()])
    const advice = nearest === undefined ? ', which is empty' : `; the nearest is ${JSON.stringify(nearest)}`
    return invalidInput(`${path}type`, `${JSON.stringify(type)} is not in the catalogue${advice}`)
  }

  function enforceCatalogue(built: BuiltEvent): void {
    const fault = faultAgainstCatalogue(built)
    if (!fault) return
    if (mode === 'strict') throw withAdvice(fault, built)
    const throttled = throttles.get(catalogue) ?? createThrottle()
    throttles.set(catalogue, throttled)
    const { id: event, type } = built.event
    throttled(type, (suppressed) => {
      const problem = withAdvice(fault, built).message
      logger.warn({ event, type, problem, suppressed }, 'an event does not fit the catalogue')
    })
  }

  return {
    async check(events, tx) {
      if (!catalogue.changes.isFresh() && events.some(needsCatalogue)) {
        await (tx === undefined ? catalogue.changes.refresh() : catalogue.refreshIn(tx))
      }
      for (const built of events) {
        if (needsCatalogue(built)) enforceCatalogue(built)
        else {
          const result = validateDeclared(built)
          refuseIssues(result instanceof Promise ? await result : result, built)
        }
      }
    },

    checkSync(built, tx) {
      if (needsCatalogue(built)) {
        if (!catalogue.changes.isFresh()) catalogue.refreshSync(tx)
        return enforceCatalogue(built)
      }
      const result = validateDeclared(built)
      if (!(result instanceof Promise)) return refuseIssues(result, built)
      result.catch(() => {})
      throw invalidInput('type', 'has an asynchronous schema in events, and publishSync cannot wait for it')
    },
  }
}

function refuseIssues(result: Validation | undefined, { path }: BuiltEvent): void {
  if (!result?.issues) return
  const [issue = { message: 'does not fit its schema' }] = result.issues
  throw invalidInput(path + pathOfIssue(issue).slice(0, 200), issue.message)
}

function validatorOf(name: string, type: CachedType, logger: Context['logger']): Validator {
  let validator = validators.get(type)
  if (!validator) {
    try {
      validator = compileSchema(JSON.parse(type.schema ?? 'true'))
    } catch (error) {
      // Another release stored it. That is no fault of the event's, so it must not stop the publish.
      const problem = messageOf(error)
      logger.warn(
        { type: name, problem },
        'data is not checked until the stored schema of its type is corrected',
      )
      validator = () => undefined
    }
    validators.set(type, validator)
  }
  return validator
}

function nearestName(name: string, names: string[]): string | undefined {
  const distances = names.map((other) => distance(name.toLowerCase(), other.toLowerCase()))
  return names[distances.indexOf(distances.reduce((least, each) => Math.min(least, each), Infinity))]
}
