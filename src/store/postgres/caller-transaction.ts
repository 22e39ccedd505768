import { invalidInput } from '../../errors.js'
import type { PostgresTransaction, Transaction } from '../contract.js'
import type { Insertion, NewEvent, Success } from '../records.js'
import { packEvents, readInsertion } from './insert-events.js'

// Only text goes in and out, which every driver and query builder passes on unchanged. The driver's
// errors are left as they are, since the caller's retry logic knows them.

function checked(tx: Transaction): PostgresTransaction {
  if (typeof (tx as Partial<PostgresTransaction> | null)?.query !== 'function') {
    throw invalidInput(
      'tx',
      'needs query(text, values): pass a pg client, or use fromDrizzle, fromKysely or fromKnex',
    )
  }
  if ('idleCount' in tx) {
    throw invalidInput(
      'tx',
      'is a pool, which would commit by itself; pass the client that holds your transaction',
    )
  }
  return tx as PostgresTransaction
}

export async function insertEventsIn(
  tx: Transaction,
  events: NewEvent[],
  now: number | null,
): Promise<Insertion> {
  const { batch, bodies } = packEvents(events)
  const { rows } = await checked(tx).query(
    `select hookwell.insert_events($1::text::json, decode($2, 'base64'), $3::bigint, null)::text as insertion`,
    [batch, bodies.toString('base64'), now],
  )
  return readInsertion(rows)
}

export async function completeIn(tx: Transaction, success: Success, now: number | null): Promise<boolean> {
  const { rows } = await checked(tx).query(
    'select hookwell.record_successes($1::text::json, $2::bigint)::text as count',
    [JSON.stringify([success]), now],
  )
  return (rows[0] as { count: string }).count === '1'
}
