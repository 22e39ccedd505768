export type { ProviderName } from './providers/index.js'
export { type SignOptions, sign } from './sign.js'
export { type VerifyOptions, type VerifyResult, verify } from './verify.js'
