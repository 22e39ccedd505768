import { deleteEvent, purgeEvents } from './deletion.js'
import { fanOutStep, lastDeferred } from './fan-out.js'
import { eventById, eventsById, listEvents } from './queries.js'
import { deleteUnusedCopyLists, eraseSomeResponses } from './response-copies.js'

export const eventOperations = {
  commands: { deleteEvent },
  write: { fanOutStep, purgeEvents, deleteUnusedCopyLists, eraseSomeResponses },
  lookup: { lastDeferred, eventById, eventsById },
  report: { listEvents },
  erasing: ['deleteEvent', 'purgeEvents', 'eraseSomeResponses'],
}
