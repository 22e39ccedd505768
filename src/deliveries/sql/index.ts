import { countForTask, createTask, noteTaskFailure, runTaskStep, taskById } from './bulk.js'
import { deliveryByKey, listDeliveries } from './queries.js'
import { failedDeliveriesOf, redeliver, replayRange } from './redelivery.js'

export const deliveryOperations = {
  commands: { redeliver, createTask },
  write: { replayRange, runTaskStep, noteTaskFailure },
  lookup: { deliveryByKey, failedDeliveriesOf, taskById },
  report: { listDeliveries, countForTask },
}
