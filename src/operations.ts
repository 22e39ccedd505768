import { deleteApiKey, insertApiKey, listApiKeys, liveApiKey, touchApiKey } from './access/sql/api-keys.js'
import { deleteExpiredAudit, listAudit, noteAction } from './access/sql/audit.js'
import { deletePortalTokens, insertPortalToken, livePortalToken } from './access/sql/portal-tokens.js'
import {
  deleteEventType,
  eventTypeByName,
  listEventTypes,
  putEventType,
} from './catalogue/sql/event-types.js'
import { svixOperations } from './compat/svix/sql/index.js'
import { encryptedUnderOtherKeys, replaceEncrypted } from './config/sql/encrypted-values.js'
import { countForTask, createTask, noteTaskFailure, runTaskStep, taskById } from './deliveries/sql/bulk.js'
import { deliveryByKey, listDeliveries } from './deliveries/sql/queries.js'
import { failedDeliveriesOf, redeliver, replayRange } from './deliveries/sql/redelivery.js'
import { declareHandler, endDeclarations } from './destinations/handler/sql.js'
import {
  createEndpoints,
  endpointById,
  endpointsBySeq,
  listEndpoints,
  updateEndpoint,
} from './endpoints/sql/endpoints.js'
import {
  acceptEnabling,
  deleteEndpoint,
  disableEndpoint,
  enablingStep,
  failUnsent,
  stoppedEndpointsWithWork,
} from './endpoints/sql/life.js'
import { deleteEvent, purgeEvents } from './events/sql/deletion.js'
import { fanOutStep, lastDeferred } from './events/sql/fan-out.js'
import { eventById, eventsById, listEvents } from './events/sql/queries.js'
import { deleteUnusedCopyLists, eraseSomeResponses } from './events/sql/response-copies.js'
import { batchMembers, formBatches } from './queue/disciplines/batch/sql.js'
import { reorderStep } from './queue/disciplines/reordering.js'
import { repairSubjects, sortBySubject } from './queue/disciplines/subject/sql.js'
import { handBack, markRunningAlone, recoverExpiredLeases, renewLeases } from './queue/sql/leases.js'
import { recordOutcomes, reviewEndpoints } from './queue/sql/outcomes.js'
import {
  endpointsToPull,
  readyDueRetries,
  readyDueScheduled,
  recallFarRetries,
  surveyQueue,
} from './queue/sql/survey.js'
import {
  deleteExpiredEvents,
  deleteExpiredRecords,
  deleteForgottenEndpoints,
} from './retention/sql/expiry.js'
import { declareLifetimes, storedLifetime } from './retention/sql/lifetimes.js'
import { accountOperations } from './sources/sql/accounts.js'
import { sourceOperations } from './sources/sql/sources.js'
import { addCounts, queueSnapshot, sumCounts } from './stats/sql/stats.js'
import { type Actor, type Command, type Done, runCommand } from './store/command.js'
import { initMeta, readMeta, tryAcquireTask, writeMeta } from './store/meta.js'
import type { Operation } from './store/operation.js'
import {
  closeEndpoints,
  closeTenant,
  eraseEndpoints,
  eraseEvents,
  eraseRecords,
} from './tenants/sql/erasure.js'
import { allowMail, concurrencyLimits, listTenants, putTenant, tenantByOwner } from './tenants/sql/tenants.js'

/** The changes that someone asks for. Each takes an actor, and is written to the audit log: see `runCommand`. */
const commands = {
  createEndpoints,
  updateEndpoint,
  disableEndpoint,
  acceptEnabling,
  deleteEndpoint,
  redeliver,
  createTask,
  deleteEvent,
  ...sourceOperations.commands,
  ...accountOperations.commands,
  ...svixOperations.commands,
  putEventType,
  deleteEventType,
  putTenant,
  closeTenant,
  insertPortalToken,
  deletePortalTokens,
  insertApiKey,
  deleteApiKey,
  noteAction,
} satisfies Record<string, Command>

/** The other operations that both databases share, by the kind of transaction that they run in. */
const operations = {
  /** One synced commit each: the work of the delivery loop and of maintenance, and the steps that follow a command. */
  write: {
    recordOutcomes,
    reviewEndpoints,
    renewLeases,
    recoverExpiredLeases,
    markRunningAlone,
    handBack,
    readyDueRetries,
    readyDueScheduled,
    recallFarRetries,
    fanOutStep,
    formBatches,
    sortBySubject,
    reorderStep,
    repairSubjects,
    enablingStep,
    failUnsent,
    replayRange,
    runTaskStep,
    noteTaskFailure,
    purgeEvents,
    deleteExpiredEvents,
    deleteExpiredRecords,
    deleteExpiredAudit,
    deleteForgottenEndpoints,
    deleteUnusedCopyLists,
    eraseSomeResponses,
    ...sourceOperations.write,
    closeEndpoints,
    eraseEvents,
    eraseEndpoints,
    eraseRecords,
    declareLifetimes,
    declareHandler,
    endDeclarations,
    allowMail,
    touchApiKey,
    addCounts,
    initMeta,
    writeMeta,
    tryAcquireTask,
    replaceEncrypted,
  },
  /** Short reads of one snapshot. */
  lookup: {
    surveyQueue,
    endpointsToPull,
    lastDeferred,
    batchMembers,
    endpointById,
    endpointsBySeq,
    ...sourceOperations.lookup,
    ...accountOperations.lookup,
    ...svixOperations.lookup,
    tenantByOwner,
    concurrencyLimits,
    eventById,
    eventsById,
    deliveryByKey,
    failedDeliveriesOf,
    taskById,
    eventTypeByName,
    livePortalToken,
    liveApiKey,
    storedLifetime,
    readMeta,
    encryptedUnderOtherKeys,
  },
  /** Reads that may take a while. They get a thread or a few connections of their own, so that no write waits. */
  report: {
    listEvents,
    listDeliveries,
    listEndpoints,
    ...sourceOperations.report,
    ...accountOperations.report,
    ...svixOperations.report,
    listTenants,
    listEventTypes,
    listApiKeys,
    listAudit,
    countForTask,
    stoppedEndpointsWithWork,
    sumCounts,
    queueSnapshot,
  },
}

export type TransactionKind = keyof typeof operations
type Operations = typeof operations.write & typeof operations.lookup & typeof operations.report
type Commands = typeof commands

export type SharedOperations = {
  [Name in keyof Operations]: Operations[Name] extends (...args: infer Args) => Operation<infer Result>
    ? (...args: Args) => Promise<Result>
    : never
} & {
  [Name in keyof Commands]: Commands[Name] extends (...args: infer Args) => Operation<Done<infer Result>>
    ? (...args: Args) => Promise<Result>
    : never
}

interface ListedOperation {
  name: string
  kind: TransactionKind
  start(...args: unknown[]): Operation<unknown>
}

export const operationList: ListedOperation[] = [
  ...Object.entries(operations).flatMap(([kind, group]) =>
    Object.entries(group).map(([name, start]) => ({ name, kind, start }) as ListedOperation),
  ),
  ...Object.entries(commands).map(
    ([name, command]): ListedOperation => ({
      name,
      kind: 'write',
      start: (actor, ...args) => runCommand(command, actor as Actor, args as never[]),
    }),
  ),
]

/** Turns every operation into a method that `run` carries out. */
export function bindOperations(
  run: (operation: ListedOperation, args: unknown[]) => Promise<unknown>,
): SharedOperations {
  const methods = operationList.map((operation) => [
    operation.name,
    (...args: unknown[]) => run(operation, args),
  ])
  return Object.fromEntries(methods)
}
