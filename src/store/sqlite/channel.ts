import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { type ErrorCode, HookwellError } from '../../errors.js'
import { databaseFault, storeClosed } from '../faults.js'
import type { Call, ConnectionOptions } from './connection.js'
import type { Reply } from './thread.js'

export interface Channel {
  run(call: Call): Promise<unknown>
  close(): Promise<void>
}

// By way of the package's root, so that the built file is found when this one runs from source.
const THREAD = new URL('../../../dist/store/sqlite/thread.js', import.meta.url)

/**
 * better-sqlite3 blocks its thread while it syncs and while it waits for a lock. In a library that
 * thread is the user's, and their own transaction may hold the lock, so the connection gets its own.
 */
export function threadChannel(options: ConnectionOptions, maxWaiters: number): Channel {
  /** The thread answers in the order asked. */
  const waiting: { resolve(result: unknown): void; reject(error: unknown): void }[] = []
  let worker: Worker | undefined
  let closed = false

  function spawn(): Worker {
    const resourceLimits = { maxYoungGenerationSizeMb: 16 }
    const thread = new Worker(THREAD, { workerData: options, execArgv: [], resourceLimits })
    let crash: unknown = new Error('its thread stopped')
    thread.on('message', (reply: Reply) => {
      const caller = waiting.shift()
      if (waiting.length === 0 && !closed) thread.unref()
      if ('result' in reply) return caller?.resolve(reply.result)
      const { name, message, stack, code, field, ours } = reply.fault
      caller?.reject(
        ours
          ? new HookwellError(code as ErrorCode, message, { field })
          : databaseFault(Object.assign(new Error(message), { name, stack, code })),
      )
    })
    thread.on('error', (error) => {
      crash = error
    })
    thread.on('exit', () => {
      worker = undefined
      for (const caller of waiting.splice(0)) caller.reject(databaseFault(crash))
    })
    return thread
  }

  return {
    run: (call) =>
      new Promise((resolve, reject) => {
        if (closed) throw storeClosed()
        if (waiting.length >= maxWaiters)
          throw new HookwellError(
            'unavailable',
            'The database is not available: too many requests are waiting for it',
          )
        worker ??= spawn()
        worker.postMessage(call)
        if (waiting.push({ resolve, reject }) === 1) worker.ref()
      }),
    async close() {
      closed = true
      if (!worker) return
      worker.ref()
      worker.postMessage('close')
      await once(worker, 'exit')
    },
  }
}

/** A database in memory never syncs or waits, so it needs no thread. */
export async function directChannel(options: ConnectionOptions): Promise<Channel> {
  const connection = (await import('./connection.js')).connectInMemory(options)
  let closed = false
  return {
    async run(call) {
      if (closed) throw storeClosed()
      try {
        return connection.run(call)
      } catch (error) {
        throw databaseFault(error)
      }
    },
    async close() {
      closed = true
      connection.close()
    },
  }
}
