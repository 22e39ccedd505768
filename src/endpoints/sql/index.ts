import { createEndpoints, endpointById, endpointsBySeq, listEndpoints, updateEndpoint } from './endpoints.js'
import {
  acceptEnabling,
  deleteEndpoint,
  disableEndpoint,
  enablingStep,
  failUnsent,
  stoppedEndpointsWithWork,
} from './life.js'

export const endpointOperations = {
  commands: { createEndpoints, updateEndpoint, disableEndpoint, acceptEnabling, deleteEndpoint },
  write: { enablingStep, failUnsent },
  lookup: { endpointById, endpointsBySeq },
  report: { listEndpoints, stoppedEndpointsWithWork },
}
