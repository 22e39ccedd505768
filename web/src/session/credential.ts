import { navigate } from '../app/address.js'

export const isPortal = document.documentElement.dataset.app === 'portal'

// Two servers may be mounted on one origin, and the portal must never pick up the dashboard's key.
const STORAGE_NAME = `hookwell:${location.pathname.replace(/\/$/, '')}`
const listeners = new Set<() => void>()

/** In a third-party frame even naming the storage may throw. The credential then lasts as long as the page. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(sessionStorage)
  } catch {
    return undefined
  }
}

let current = withStorage((storage) => storage.getItem(STORAGE_NAME)) ?? ''
let refused = false

function change(value: string, afterRefusal = false): void {
  if (value === current) return
  current = value
  refused = afterRefusal
  withStorage((storage) => (value ? storage.setItem(STORAGE_NAME, value) : storage.removeItem(STORAGE_NAME)))
  for (const listener of listeners) listener()
}

function takeFromAddress(): void {
  // A plus in a key is a plus.
  const given = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B'))
  const value = location.hash.startsWith('#/') ? null : (given.get('key') ?? given.get('token'))
  if (value === null) return
  change(value.trim())
  navigate('/', { replace: true })
}
takeFromAddress()
addEventListener('hashchange', takeFromAddress)

/** The dashboard's key, or the portal's token. */
export const credential = {
  current: () => current,
  wasRefused: () => refused,
  adopt: (value: string) => change(value),
  forget: () => change(''),
  refuse: () => change('', true),
  subscribe(listener: () => void) {
    listeners.add(listener)
    return () => void listeners.delete(listener)
  },
}
