import { eraseEvent } from './erasure.js'
import { fanOutStep, lastDeferred } from './fan-out.js'
import { eventById, eventsById, listEvents } from './queries.js'
import { deleteUnusedCopyLists } from './response-copies.js'

export const eventOperations = {
  commands: { eraseEvent },
  write: { fanOutStep, deleteUnusedCopyLists },
  lookup: { lastDeferred, eventById, eventsById },
  report: { listEvents },
  erasing: ['eraseEvent'],
}
