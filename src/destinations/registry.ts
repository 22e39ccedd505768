import { z } from 'zod'
import { HookwellError, invalidInput } from '../errors.js'
import { choice, parseInput } from '../values/input.js'
import type { Destination, PortalAccess, Shape } from './destination.js'
import * as listed from './index.js'

// What follows from the list in `index.ts`, for values and for types.

export type DestinationName = keyof typeof listed
type ApiOf<Name extends DestinationName> = (typeof listed)[Name]['api']

const DEFAULT = 'url'

export const DESTINATION_NAMES = [DEFAULT, ...Object.keys(listed).filter((name) => name !== DEFAULT)] as [
  DestinationName,
  ...DestinationName[],
]

/** Another release may have stored the endpoint. It can still be shown and deleted, and its work is left alone. */
const UNKNOWN: Destination = {
  noun: 'an endpoint of a kind that this process lacks',
  api: { fields: {}, view: {} },
  isServedBy: () => false,
  createSender({ row }) {
    throw new HookwellError('conflict', `This process has no destination "${row.kind}"`)
  },
}

const byName = new Map<string, Destination>(Object.entries(listed))

export const destinationOf = (name: DestinationName) => byName.get(name) ?? UNKNOWN

const all = DESTINATION_NAMES.map(destinationOf)

type Part = 'fields' | 'view' | 'previewFields' | 'previewView'
type Lookup<Each, Key extends PropertyKey> = Each extends Record<Key, infer Value> ? Value : never
type KeysOf<Each> = Each extends unknown ? keyof Each : never
type Shapes<Of extends Part> = Lookup<ApiOf<DestinationName>, Of>
type Merged<Of extends Part> = { [Field in KeysOf<Shapes<Of>>]: Lookup<Shapes<Of>, Field> }

const schemasOf = (part: Part, field: string) => [
  ...new Set(all.flatMap(({ api }) => api[part]?.[field] ?? [])),
]

/** One part of every destination's API. `join` makes one schema for a name that several use, such as `config`. */
function merged<Of extends Part>(part: Of, join: (schemas: z.ZodType[]) => z.ZodType = z.union) {
  const fields = all.flatMap(({ api }) => Object.keys(api[part] ?? {}))
  const entries = fields.map((field) => {
    const schemas = schemasOf(part, field)
    return [field, schemas.length > 1 ? join(schemas) : schemas[0]]
  })
  return Object.fromEntries(entries) as Merged<Of>
}

/** Documents every form, and leaves the parsing to `parseSharedFields`, since a union cannot say what is wrong. */
function anyOf(schemas: z.ZodType[]) {
  const { anyOf } = z.toJSONSchema(z.union(schemas), { io: 'input' })
  return z.unknown().meta({ anyOf }).optional()
}

export const destinationFields = merged('fields', anyOf)
export const destinationView = merged('view')
export const destinationPreviewFields = merged('previewFields')
export const destinationPreviewView = merged('previewView')

/** Parses the fields whose names several destinations use, now that the destination is known. */
export function parseSharedFields<Changes extends object>({ api }: Destination, changes: Changes): Changes {
  const shared = Object.entries(api.fields).filter(([field]) => schemasOf('fields', field).length > 1)
  const others = Object.entries(changes).filter(([field]) => !shared.some(([name]) => name === field))
  return {
    ...Object.fromEntries(others),
    ...parseInput(z.object(Object.fromEntries(shared)), changes),
  } as Changes
}

const BLANKS: object = Object.fromEntries(
  Object.entries(destinationView as Shape).map(([field, schema]) => [
    field,
    [null, [], false].find((blank) => schema.safeParse(blank).success),
  ]),
)

/** Every destination's part of the view, as an endpoint of another shows it. */
export const blankView = () => structuredClone(BLANKS) as z.output<z.ZodObject<typeof destinationView>>

/** Whether the field is another destination's, or a common one that this destination lacks. */
export function refusesField({ api, refuses, batches }: Destination, field: string): boolean {
  if (Object.hasOwn(destinationFields, field)) return !Object.hasOwn(api.fields, field)
  return field === 'batch' ? !batches : !!refuses?.some((name) => name === field)
}

/** Null is let through, since it asks for no more than the default. */
export function refuseOthersFields(destination: Destination, given: object): void {
  for (const [field, value] of Object.entries(given)) {
    if ((value ?? null) !== null && refusesField(destination, field))
      throw invalidInput(field, `does not apply to ${destination.noun}`)
  }
}

export const portalFields: Record<string, PortalAccess> = Object.assign(
  {},
  ...all.map(({ portal }) => portal?.fields),
)

type Creatable = {
  [Name in DestinationName]: ApiOf<Name> extends { create: object } ? Name : never
}[DestinationName]

export const kindField = choice(
  DESTINATION_NAMES.filter((name) => destinationOf(name).api.create) as [Creatable, ...Creatable[]],
)
  .default(DEFAULT)
  .describe(all.flatMap(({ api }) => api.create?.note ?? []).join(' '))

type NeededBy<Api> = Api extends { fields: infer Fields; create: { needs: readonly (infer Need)[] } }
  ? { [Field in Need & keyof Fields]: NonNullable<z.input<Fields[Field]>> }
  : never

/** What a new endpoint must be given, for each destination. */
export type NeededFields = {
  [Name in Creatable]: (Name extends typeof DEFAULT ? unknown : { kind: Name }) & NeededBy<ApiOf<Name>>
}[Creatable]
