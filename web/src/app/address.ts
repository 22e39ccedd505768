import { useSyncExternalStore } from 'react'

// Pages and their filters live in the fragment, as in `#/deliveries?status=failed`, so that the server
// needs no route for them wherever it is mounted.

export type Params = Record<string, string | null | undefined>

export function withParams(path: string, params: Params): string {
  const given = Object.entries(params).filter((entry): entry is [string, string] => Boolean(entry[1]))
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path
}

export function navigate(to: string, { replace = false } = {}): void {
  history[replace ? 'replaceState' : 'pushState'](null, '', `#${to}`)
  dispatchEvent(new HashChangeEvent('hashchange'))
}

function subscribe(listener: () => void) {
  addEventListener('hashchange', listener)
  return () => removeEventListener('hashchange', listener)
}

function useAddress() {
  const fragment = useSyncExternalStore(subscribe, () => location.hash)
  const [, path = '/', search = ''] = /^#(\/[^?]*)\??(.*)$/.exec(fragment) ?? []
  return { path, search }
}

/** For wouter, whose own hash hook keeps the query outside the fragment. */
export const useFragmentLocation = (): [string, typeof navigate] => [useAddress().path, navigate]

/** The address's filters. A change goes back to the first page, unless it gives a cursor. */
export function useFilters(): [Params, (changes: Params) => void] {
  const { path, search } = useAddress()
  const filters = Object.fromEntries(new URLSearchParams(search))
  return [filters, (changes) => navigate(withParams(path, { ...filters, cursor: null, ...changes }))]
}
