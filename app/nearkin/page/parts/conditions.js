// The API's `filter` object as a flat list of {key, operator, value} conditions, and back.

export const METADATA = "metadata.";

/** The operator "is" stands for the API's bare value or list. */
export function conditionsOf(filter) {
  return Object.entries(filter).flatMap(([key, test]) =>
    Object.entries(test?.constructor === Object ? test : { is: test }).flatMap(([operator, values]) =>
      [values].flat().map((value) => ({ key, operator, value })),
    ),
  );
}

export function filterOf(conditions) {
  const tests = new Map();
  for (const { key, operator, value } of conditions) {
    const test = tests.get(key) ?? {};
    tests.set(key, { ...test, [operator]: takesList(operator) ? [...(test[operator] ?? []), value] : value });
  }
  return Object.fromEntries([...tests].map(([key, test]) => [key, test.is ?? test]));
}

/** The filter with one more condition, less those that it repeats or that the API cannot hold beside it. */
export function withCondition(filter, added) {
  const givesWay = ({ key, operator, value }) =>
    key === added.key &&
    ((operator === "is") !== (added.operator === "is") ||
      (operator === added.operator && (!takesList(operator) || value === added.value)));
  return filterOf([...conditionsOf(filter).filter((each) => !givesWay(each)), added]);
}

function takesList(operator) {
  return operator === "is" || operator === "not";
}
