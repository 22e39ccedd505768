import { countForTask } from './bulk.js'
import { deliveryByKey, listDeliveries } from './queries.js'
import { failedDeliveriesOf, redeliver, replayRange } from './redelivery.js'

export const deliveryOperations = {
  commands: { redeliver },
  write: { replayRange },
  lookup: { deliveryByKey, failedDeliveriesOf },
  report: { listDeliveries, countForTask },
}
