import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec'
import type { Context } from '../context.js'
import { messageOf } from '../errors.js'
import { checkedSchemaText, typeDescription } from './catalogue.js'
import type { EventTypeContent } from './sql/event-types.js'

/** The `data` that `publish` takes for each type in the `events` option. */
export type EventsOf<Schemas> = unknown extends Schemas
  ? Record<string, unknown>
  : {
      [Type in keyof Schemas]: Schemas[Type] extends StandardSchemaV1
        ? StandardSchemaV1.InferInput<Schemas[Type]>
        : unknown
    }

type Annotations = Pick<EventTypeContent, 'description' | 'example'>

/** Adds the types in the `events` option to the catalogue, and writes only those that have changed. */
export async function fillCatalogue(context: Context): Promise<void> {
  const { settings, store, actor, catalogue } = context
  for (const [name, declared] of Object.entries(settings.events ?? {})) {
    const stored = await store.eventTypeByName(name)
    const schema = jsonSchemaOf(context, name, declared, stored?.schema)
    if (stored && (schema === undefined || schema === stored.schema)) continue
    const content = schema === undefined ? {} : { schema, ...annotationsOf(schema, settings.maxPayloadBytes) }
    // A description or example that differs from the stored schema's own was written by someone, and stays.
    await store.putEventType(actor, name, content, annotationsOf(stored?.schema, settings.maxPayloadBytes))
    catalogue.expire()
  }
}

/** Undefined if the schema's library cannot give a JSON Schema. `publish` sends its input, so that side is described. */
function jsonSchemaOf(
  { logger }: Context,
  type: string,
  declared: StandardSchemaV1,
  storedText: string | null | undefined,
): string | undefined {
  const { jsonSchema } = declared['~standard'] as Partial<StandardJSONSchemaV1.Props>
  if (!jsonSchema) return undefined
  try {
    // Without this option, Zod gives up on the whole schema for one field that JSON has no type for.
    const converted = jsonSchema.input({
      target: 'draft-2020-12',
      libraryOptions: { unrepresentable: 'any' },
    })
    const text = JSON.stringify(converted)
    return text === storedText ? text : checkedSchemaText(JSON.parse(text))
  } catch (error) {
    logger.warn({ type, problem: messageOf(error) }, 'could not describe an event type in JSON Schema')
    return undefined
  }
}

/** The description and first example that a JSON Schema carries, where the catalogue can hold them. */
function annotationsOf(schemaText: string | null | undefined, maxExampleBytes: number): Annotations {
  const { description, examples } = Object(JSON.parse(schemaText ?? '{}'))
  const example = Array.isArray(examples) && examples.length > 0 ? JSON.stringify(examples[0]) : null
  return {
    description: typeDescription.safeParse(description).data ?? null,
    example: Buffer.byteLength(example ?? '') > maxExampleBytes ? null : example,
  }
}
