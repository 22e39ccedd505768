import type { ComponentProps } from 'react'
import { Icon, type IconName } from './icon.js'

export interface ButtonProps extends ComponentProps<'button'> {
  kind?: 'plain' | 'primary' | 'danger' | 'quiet'
  icon?: IconName
  /** Ignores presses but, unlike `disabled`, keeps the keyboard's focus. */
  busy?: boolean
}

export function Button({ kind = 'plain', icon, busy, onClick, children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className={`button button-${kind}`}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  )
}
