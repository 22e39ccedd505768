import type { Context } from '../context.js'
import type { Credential } from '../endpoints/credentials.js'
import type { EndpointChanges } from '../endpoints/schemas.js'
import type { EndpointRow } from '../endpoints/sql/rows.js'
import type { EffectiveSettings, EndpointSecrets, OwnSettings } from '../endpoints/stored-endpoint.js'
import type { AddressPolicy } from '../network/address-guard.js'
import type { HttpClient } from '../network/http-client.js'
import type { Run } from '../queue/attempts/attempt.js'
import type { PortalFeature } from '../store/command.js'
import type { Owner } from '../values/owner.js'
import type { HandlerGate } from './handler/gate.js'
import type { HandlerCode } from './handler/run.js'
import type { Subscription } from './handler/sql.js'

export type DeclaredHandler = HandlerCode & { subscription: Subscription }

/** What a worker has for its endpoints to share. */
export interface WorkerResources {
  context: Context
  /** This process's handlers, by endpoint. */
  handlers: ReadonlyMap<number, DeclaredHandler>
  gate: HandlerGate
  httpClient(trust: AddressPolicy['trust']): HttpClient
}

/** How a worker delivers to one version of an endpoint. */
export interface Sender {
  run: Run
  /** For a handler: see `ClaimRequest`. */
  declaration?: string
}

/** How one kind of endpoint is created and delivered to. The architecture page says how to add a kind. */
export interface EndpointKind {
  /** For messages, as in "does not apply to a handler". */
  noun: string
  /** The fields that an endpoint of this kind cannot have. */
  refuses: readonly (keyof EndpointChanges)[]
  /** The portal feature that a tenant needs to create one, or to get its secret. */
  feature?: PortalFeature
  /** Refuses a new endpoint that this kind could not serve. */
  checkNew?(owner: Owner, given: EndpointChanges): void
  /** Makes a secret, or checks the one that was given. Absent for a kind that has none. */
  secretFor?(endpointId: string, given: string | undefined): string
  /** The secrets that leave with its requests, and where each goes. `credentials.ts` keeps them there. */
  credentialsOf?(own: OwnSettings, secrets: EndpointSecrets): Credential[]
  /** Whether this process is one that delivers to it. */
  isServedBy(row: EndpointRow, resources: WorkerResources): boolean
  /** Puts its attempt's steps together. It throws if its secrets are under a key that this process lacks. */
  createSender(row: EndpointRow, settings: EffectiveSettings, resources: WorkerResources): Sender
}

export const ENDPOINT_KINDS = ['url', 'handler', 'pull'] as const
