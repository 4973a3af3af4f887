// The form for what to check, and with which macros.

import { create } from "@bufbuild/protobuf";
import { useState } from "preact/hooks";
import { type Define, DefineSchema, type Property, Seal } from "../gen/racewalk/v1/job_pb";
import * as words from "../trace/words";
import type { Desk } from "./desk";
import { KINDS, type Kind, kindOf, newProperty, THEN, textsIn } from "./property-kinds";

export function Properties({ desk }: { desk: Desk }) {
  const { properties, defines, fair, keepGoing, seal } = desk.draft.value;
  const [startsOpen] = useState(properties.length > 0);
  // Naming any property leaves out all others, and nobody who adds one means to switch off their assertions.
  const addProperty = () =>
    desk.edit({ properties: [...(properties.length ? properties : [newProperty("safety")]), newProperty("always")] });
  const summary = [
    properties.length === 0 ? "all that the model states" : `${properties.length} chosen`,
    fair && "fair runs",
    seal && "sealed",
    defines.length > 0 && words.count(defines.length, "macro"),
  ];
  return (
    <details class="properties" open={startsOpen}>
      <summary>
        <b>Properties</b> <span class="rw-muted">{summary.filter(Boolean).join(" · ")}</span>
      </summary>
      <div class="form">
        {properties.map((property, index) => (
          <PropertyRow
            property={property}
            number={index + 1}
            replace={(...next) => desk.edit({ properties: properties.toSpliced(index, 1, ...next) })}
          />
        ))}
        {defines.map((define, index) => (
          <MacroRow
            define={define}
            number={index + 1}
            replace={(...next) => desk.edit({ defines: defines.toSpliced(index, 1, ...next) })}
          />
        ))}
        <p class="row wraps">
          <button type="button" onClick={addProperty}>
            Add a property
          </button>
          <button type="button" onClick={() => desk.edit({ defines: [...defines, create(DefineSchema)] })}>
            Add a macro
          </button>
          <label title="Count only runs on which a process that can move all the time does move">
            <input type="checkbox" checked={fair} onChange={() => desk.edit({ fair: !fair })} /> Fair runs only
          </label>
          <label title="Search on after an error, and keep one for each kind and place">
            <input type="checkbox" checked={keepGoing} onChange={() => desk.edit({ keepGoing: !keepGoing })} /> All
            errors
          </label>
          <label title="Reject a model that overrules these macros or properties, as marking does">
            <input
              type="checkbox"
              checked={Boolean(seal)}
              onChange={() => desk.edit({ seal: seal ? Seal.UNSPECIFIED : Seal.PROPERTIES })}
            />{" "}
            Sealed
          </label>
        </p>
      </div>
    </details>
  );
}

interface Row<T> {
  number: number;
  /** With nothing, the row goes. */
  replace: (...next: T[]) => void;
}

function PropertyRow({ property, number, replace }: Row<Property> & { property: Property }) {
  const [kind, texts] = [kindOf(property), textsIn(property)];
  return (
    <p class="row">
      <select
        aria-label={`Kind of property ${number}`}
        class={texts.length > 0 ? "short" : "whole"}
        value={kind}
        onChange={(event) => replace(newProperty(event.currentTarget.value as Kind, texts))}
      >
        {Object.entries(KINDS).map(([value, { label }]) => (
          <option value={value}>{label}</option>
        ))}
      </select>
      {texts.map((text, index) => (
        <>
          {index > 0 && <span>{THEN}</span>}
          <CodeInput
            label={`${index > 0 ? "Effect" : "Condition"} of property ${number}`}
            hint={KINDS[kind].hints[index]}
            text={text}
            changed={(next) => replace(newProperty(kind, texts.with(index, next)))}
          />
        </>
      ))}
      <Remove label={`Remove property ${number}`} remove={replace} />
    </p>
  );
}

function MacroRow({ define, number, replace }: Row<Define> & { define: Define }) {
  const { name, value } = define;
  return (
    <p class="row">
      <code>#define</code>
      <CodeInput
        label={`Name of macro ${number}`}
        hint="N"
        text={name}
        changed={(name) => replace({ ...define, name })}
      />
      <CodeInput
        label={`Value of macro ${number}`}
        hint="3"
        text={value}
        changed={(value) => replace({ ...define, value })}
      />
      <Remove label={`Remove macro ${number}`} remove={replace} />
    </p>
  );
}

function CodeInput(props: { label: string; hint?: string; text: string; changed: (text: string) => void }) {
  return (
    <input
      aria-label={props.label}
      placeholder={props.hint}
      value={props.text}
      spellcheck={false}
      autocapitalize="off"
      onInput={(event) => props.changed(event.currentTarget.value)}
    />
  );
}

function Remove({ label, remove }: { label: string; remove: () => void }) {
  return (
    <button type="button" class="quiet" aria-label={label} title={label} onClick={() => remove()}>
      ✕
    </button>
  );
}
