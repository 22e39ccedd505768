import type { Operation } from '../operation.js'
import { batchBodies, formBatches } from './batches.js'
import { deleteEventType, eventTypeByName, listEventTypes, putEventType } from './catalogue.js'
import * as deletion from './deletion.js'
import { deliveryByKey, listDeliveries } from './delivery-queries.js'
import * as life from './endpoint-life.js'
import { createEndpoints, endpointById, endpointsBySeq, listEndpoints, updateEndpoint } from './endpoints.js'
import { eventById, eventsById, listEvents } from './event-queries.js'
import { addCounts, currentStanding, sumCounts } from './figures.js'
import * as leases from './leases.js'
import { initMeta, readMeta, reseal, sealedUnderOtherKeys, takeTurn, writeMeta } from './meta.js'
import { recordOutcomes } from './outcomes.js'
import { insertPortalToken, livePortalToken } from './portal-tokens.js'
import { failedDeliveriesOf, redeliver, replayRange } from './redelivery.js'
import { adoptStragglers } from './routing.js'
import { deleteSource, listSources, putSource, sourceByOwner } from './sources.js'
import { readyDueRetries, surveyQueue } from './survey.js'

const { stoppedEndpointsWithWork, ...endpointLife } = life

/** The operations that both databases share, by the kind of transaction that they run in. */
export const operations = {
  /** One synced commit each. */
  write: {
    ...leases,
    ...deletion,
    ...endpointLife,
    recordOutcomes,
    readyDueRetries,
    formBatches,
    redeliver,
    replayRange,
    createEndpoints,
    updateEndpoint,
    adoptStragglers,
    putSource,
    deleteSource,
    putEventType,
    deleteEventType,
    insertPortalToken,
    addCounts,
    initMeta,
    writeMeta,
    takeTurn,
    reseal,
  },
  /** Short reads of one snapshot. */
  lookup: {
    surveyQueue,
    stoppedEndpointsWithWork,
    batchBodies,
    endpointById,
    endpointsBySeq,
    sourceByOwner,
    eventById,
    eventsById,
    deliveryByKey,
    failedDeliveriesOf,
    eventTypeByName,
    livePortalToken,
    readMeta,
    sealedUnderOtherKeys,
  },
  /** Reads that may take a while. SQLite gives them a thread of their own, so that no write waits. */
  report: {
    listEvents,
    listDeliveries,
    listEndpoints,
    listSources,
    listEventTypes,
    sumCounts,
    currentStanding,
  },
}

export type TransactionKind = keyof typeof operations
type Operations = typeof operations.write & typeof operations.lookup & typeof operations.report

export type SharedOperations = {
  [Name in keyof Operations]: Operations[Name] extends (...args: infer Args) => Operation<infer Result>
    ? (...args: Args) => Promise<Result>
    : never
}

export type AnyOperation = (...args: unknown[]) => Operation<unknown>

export const operationList = Object.entries(operations).flatMap(([kind, group]) =>
  Object.entries(group).map(([name, start]) => ({
    name,
    kind: kind as TransactionKind,
    start: start as AnyOperation,
  })),
)

/** Turns every operation into a method that `run` carries out. */
export function bindOperations(
  run: (operation: (typeof operationList)[number], args: unknown[]) => Promise<unknown>,
): SharedOperations {
  const methods = operationList.map((operation) => [
    operation.name,
    (...args: unknown[]) => run(operation, args),
  ])
  return Object.fromEntries(methods)
}
