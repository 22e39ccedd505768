import type { Scheme } from '../provider.js'

/** One scheme under two sets of header names. `preferred` is read if its header is there; `usual` signs. */
export function eitherScheme(preferred: Scheme, other: Scheme, usual: Scheme): Scheme {
  return {
    ...usual,
    signatureHeaders: [...preferred.signatureHeaders, ...other.signatureHeaders],
    authenticate(request, keys) {
      const sent = [preferred, other].find((scheme) =>
        scheme.signatureHeaders.some((name) => request.header(name)),
      )
      return (sent ?? usual).authenticate(request, keys)
    },
  }
}
