// Every destination, under the name that is its endpoints' `kind`. `registry.ts` derives the rest from this list.

export { handlerDestination as handler } from './handler/index.js'
export { pullDestination as pull } from './pull/index.js'
export { urlDestination as url } from './url/index.js'
