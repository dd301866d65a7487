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

/** The two conditions of a range whose lower bound is above its upper one, if the filter has such a range. */
export function reversedRange(conditions) {
  const bounds = (...operators) => conditions.filter(({ operator }) => operators.includes(operator));
  const pairs = bounds("gte", "gt").flatMap((low) => bounds("lte", "lt").map((high) => [low, high]));
  return pairs.find(([low, high]) => low.key === high.key && exceeds(String(low.value), String(high.value)));
}

/** Of numbers, or of ISO 8601 dates and times. A time does not exceed its own day. */
function exceeds(low, high) {
  return Number.isFinite(low - high) ? Number(low) > Number(high) : low.slice(0, high.length) > high;
}

function takesList(operator) {
  return operator === "is" || operator === "not";
}
