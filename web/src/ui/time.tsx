import { useEffect, useState } from 'react'
import { formatDuration, formatTime } from './format.js'

export function Time({ at }: { at: string }) {
  return (
    <time dateTime={at} title={at}>
      {formatTime(at)}
    </time>
  )
}

export function RelativeTime({ at }: { at: string }) {
  const [now, setNow] = useState(Date.now)
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000)
    return () => clearInterval(timer)
  }, [])

  const ahead = Date.parse(at) - now
  const span = formatDuration(Math.round(Math.abs(ahead) / 1000) * 1000)
  const text = ahead > 0 ? `in ${span}` : `${span} ago`
  return (
    <time dateTime={at} title={formatTime(at)}>
      {Math.abs(ahead) < 2000 ? 'just now' : text}
    </time>
  )
}
