import { createEndpoints, endpointById, endpointsBySeq, listEndpoints, updateEndpoint } from './endpoints.js'
import {
  acceptEnabling,
  deleteEndpoint,
  disableEndpoint,
  failUnsent,
  stoppedEndpointsWithWork,
} from './life.js'

export const endpointOperations = {
  commands: { createEndpoints, updateEndpoint, disableEndpoint, acceptEnabling, deleteEndpoint },
  write: { failUnsent },
  lookup: { endpointById, endpointsBySeq },
  report: { listEndpoints, stoppedEndpointsWithWork },
}
