import { type MessagePort, parentPort, workerData } from 'node:worker_threads'
import { HookwellError, messageOf } from '../../errors.js'
import { isLarge } from '../packing.js'
import type { EventContent } from '../records.js'
import { type Call, type ConnectionOptions, connect, type PackedRoundResult } from './connection.js'

/** An error loses its class and its own fields on the way between threads, so they travel apart. */
export type Reply =
  | { result: unknown }
  | {
      fault: { name?: string; message: string; stack?: string; code?: string; field?: string; ours: boolean }
    }

const port = parentPort as MessagePort
const connection = connect(workerData as ConnectionOptions)

function answer(call: Call): Reply {
  try {
    return { result: connection.run(call) }
  } catch (error) {
    const { name, stack, code, field } = error as Record<string, string | undefined>
    return {
      fault: { name, message: messageOf(error), stack, code, field, ours: error instanceof HookwellError },
    }
  }
}

/** These are handed over and not copied, so that this thread leaves no garbage of their size. */
function largeBodiesIn({ name }: Call, result: unknown): Uint8Array[] {
  if (name === 'completeAndClaim') return (result as PackedRoundResult).claims.large
  return name === 'batchMembers' ? (result as EventContent[]).map(({ body }) => body).filter(isLarge) : []
}

port.on('message', (call: Call | 'close') => {
  if (call === 'close') {
    connection.close()
    return port.close()
  }
  const reply = answer(call)
  const moved = 'result' in reply ? largeBodiesIn(call, reply.result) : []
  port.postMessage(
    reply,
    moved.map(({ buffer }) => buffer as ArrayBuffer),
  )
})
