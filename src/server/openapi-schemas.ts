import { z } from 'zod'
import { apiKeyView, createdApiKeyView } from '../access/api-keys.js'
import { auditEntryView } from '../access/audit.js'
import { portalLinkView } from '../access/portal-links.js'
import { eventTypeView } from '../catalogue/catalogue.js'
import { countView, deliveryDetailView, deliveryView, queuedView } from '../deliveries/schemas.js'
import { createdEndpointView, endpointView, previewView, testView } from '../endpoints/schemas.js'
import { eventDetailView, eventInput, eventView, published } from '../events/schemas.js'
import { taskView } from '../jobs/schemas.js'
import { attemptView } from '../queue/attempts/schemas.js'
import { sourceView } from '../sources/schemas.js'
import { statsView } from '../stats/schemas.js'
import { tenantView } from '../tenants/schemas.js'

/** The schemas that routes share. Generated clients name their types after these, so a name never changes. */
const SHARED = {
  ApiKey: apiKeyView,
  Attempt: attemptView,
  AuditEntry: auditEntryView,
  Count: countView,
  CreatedApiKey: createdApiKeyView,
  CreatedEndpoint: createdEndpointView,
  Delivery: deliveryView,
  DeliveryDetail: deliveryDetailView,
  Endpoint: endpointView,
  EventDetail: eventDetailView,
  EventInput: eventInput,
  EventSummary: eventView,
  EventType: eventTypeView,
  PortalLink: portalLinkView,
  Preview: previewView,
  Published: published,
  Queued: queuedView,
  Source: sourceView,
  Stats: statsView,
  Task: taskView,
  Tenant: tenantView,
  TestResult: testView,
}
const NAMES = new Map<unknown, string>(Object.entries(SHARED).map(([name, schema]) => [schema, name]))

type Side = 'input' | 'output'

/** Collects the document's `components.schemas`. */
export class NamedSchemas {
  readonly #schemas = new Map<string, unknown>()

  /** Adds the schema, under `fallbackName` unless it is a shared one, and returns a reference to it. */
  refer(schema: z.ZodType, io: Side, fallbackName: string): { $ref: string } {
    const name = NAMES.get(schema) ?? fallbackName
    if (!this.#schemas.has(name)) this.#schemas.set(name, this.convert(schema, io))
    return { $ref: `#/components/schemas/${name}` }
  }

  /** The schema itself, with references in place of the shared schemas inside it. */
  convert(schema: z.ZodType, io: Side) {
    const { $schema: _, ...converted } = z.toJSONSchema(schema, {
      io,
      override: ({ zodSchema, jsonSchema }) => {
        const name = NAMES.get(zodSchema)
        if (name === undefined || zodSchema === (schema as unknown)) return
        for (const keyword of Object.keys(jsonSchema)) delete jsonSchema[keyword]
        Object.assign(jsonSchema, this.refer(zodSchema as unknown as z.ZodType, io, name))
      },
    })
    return converted
  }

  all(): Record<string, unknown> {
    return Object.fromEntries([...this.#schemas].sort(([a], [b]) => (a < b ? -1 : 1)))
  }
}
