import { useEffect, useState } from 'react'
import { Icon } from './icon.js'

interface Toast {
  text: string
  failed: boolean
}

const SHOWN_MS = 6000
let show: ((toast: Toast) => void) | undefined

export const announce = (text: string) => show?.({ text, failed: false })
export const announceError = (error: Error) => show?.({ text: error.message, failed: true })

export function Toasts() {
  const [toast, setToast] = useState<Toast>()
  useEffect(() => {
    show = setToast
    const timer = toast && setTimeout(() => setToast(undefined), SHOWN_MS)
    return () => clearTimeout(timer)
  }, [toast])

  return (
    <div className="toasts" role="status">
      {toast && (
        <p className="toast">
          <Icon name={toast.failed ? 'alert' : 'check'} />
          {toast.text}
        </p>
      )}
    </div>
  )
}
