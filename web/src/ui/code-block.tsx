import { useMemo } from 'react'
import { layOutJson } from './json-layout.js'

// Beyond these lengths, colouring and then even plain text make the page slow.
const MAX_COLOURED = 50_000
const MAX_SHOWN = 500_000

function formatted(text: string) {
  const pieces = text.length <= MAX_SHOWN ? layOutJson(text) : undefined
  if (text.length > MAX_COLOURED) return pieces?.map((piece) => piece.text).join('')
  return pieces?.map(({ kind, text }, index) =>
    kind === 'plain' ? (
      text
    ) : (
      // biome-ignore lint/suspicious/noArrayIndexKey: the pieces never move
      <span key={index} className={`json-${kind}`}>
        {text}
      </span>
    ),
  )
}

export function CodeBlock({ text, label, raw }: { text: string; label: string; raw?: boolean }) {
  const content = useMemo(() => (!raw && formatted(text)) || text.slice(0, MAX_SHOWN), [text, raw])
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <figure className="code-block" aria-label={label} tabIndex={0}>
      <pre>{content}</pre>
      {text.length > MAX_SHOWN && (
        <p className="muted">Only the beginning is shown. Download it for the rest.</p>
      )}
    </figure>
  )
}
