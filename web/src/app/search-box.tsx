import { useEffect, useRef } from 'react'
import { Icon } from '../ui/icon.js'
import { navigate, withParams } from './address.js'

const PAGE_OF_ID = { evt: '/events', dlv: '/deliveries', ep: '/endpoints' }

/** The whole form of an id is matched, because providers' keys also begin with `evt_`. */
function addressFor(text: string): string {
  const prefix = /^(evt|dlv|ep)_[0-9a-f]{32,44}$/.exec(text.toLowerCase())?.[1]
  if (!prefix) return withParams('/search', { q: text })
  return `${PAGE_OF_ID[prefix as keyof typeof PAGE_OF_ID]}/${text.toLowerCase()}`
}

export function SearchBox() {
  const input = useRef<HTMLInputElement>(null)

  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent) => {
      if (event.key !== '/' || (event.target as Element).closest('input, textarea, select, dialog')) return
      event.preventDefault()
      input.current?.select()
    }
    addEventListener('keydown', focusOnSlash)
    return () => removeEventListener('keydown', focusOnSlash)
  }, [])

  return (
    <search className="search-box">
      <form
        onSubmit={(event) => {
          event.preventDefault()
          const text = input.current?.value.trim()
          if (text) navigate(addressFor(text))
        }}
      >
        <Icon name="search" />
        <input
          ref={input}
          type="search"
          maxLength={256}
          aria-label="Search by id, key or subject"
          aria-keyshortcuts="/"
          placeholder="Search by id, key or subject"
        />
        <kbd aria-hidden>/</kbd>
      </form>
    </search>
  )
}
