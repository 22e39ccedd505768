import { useState } from 'react'
import { ApiError } from '../api/client.js'
import { useCatalogue } from '../api/queries.js'
import { Choice, Field, formList } from '../ui/field.js'
import { Loaded } from '../ui/loaded.js'

/** Null means every type. */
export function pickedTypes(form: FormData): string[] | null {
  if (form.get('typeScope') === 'all') return null
  const types = [...new Set([...form.getAll('knownType').map(String), ...formList(form, 'types')])]
  if (types.length > 0) return types
  throw new ApiError(400, 'Pick at least one event type, or choose all of them.', 'types')
}

/** The catalogue describes what tenants are sent, so a source's endpoint is offered none of it. */
export function TypePicker({ types, forSource }: { types: string[] | null; forSource: boolean }) {
  const [some, setSome] = useState(types !== null)
  const catalogue = useCatalogue()
  return (
    <fieldset className="field">
      <legend>Event types</legend>
      <div className="choices">
        <Choice
          type="radio"
          name="typeScope"
          value="all"
          label="All types"
          checked={!some}
          onChange={() => setSome(false)}
        />
        <Choice
          type="radio"
          name="typeScope"
          value="some"
          label="Only some"
          checked={some}
          onChange={() => setSome(true)}
        />
      </div>
      {some && (
        <Loaded query={catalogue}>
          {({ data }) => {
            const known = forSource ? [] : data
            return (
              <>
                {known.length > 0 && (
                  <div className="type-list">
                    {known.map(({ name, description }) => (
                      <Choice
                        key={name}
                        name="knownType"
                        value={name}
                        label={name}
                        hint={description}
                        defaultChecked={types?.includes(name)}
                      />
                    ))}
                  </div>
                )}
                <Field
                  label={known.length > 0 ? 'Other types' : 'Types'}
                  name="types"
                  hint="With commas between them. A pattern such as order.* takes a whole family."
                  defaultValue={types?.filter((type) => !known.some(({ name }) => name === type)).join(', ')}
                />
              </>
            )
          }}
        </Loaded>
      )}
    </fieldset>
  )
}
