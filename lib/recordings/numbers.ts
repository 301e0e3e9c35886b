const MISSING = /^(|nan|na|n\/a|#n\/a|null|none|nil|\\n|undefined|[-–—?.]+)$/i;
const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/** Whether a cell says that there is no value, as opposed to holding one that cannot be read. */
export const isMissing = (cell: string | undefined): boolean => MISSING.test(cell?.trim() ?? '');

/** Without quotes, typographic minus signs, and the spaces and apostrophes that group thousands. */
const bare = (cell: string): string =>
  cell
    .trim()
    .replace(/^=?"(.*)"$|^'/, '$1')
    .replace(/^\((.*)\)$/, '-$1')
    .replaceAll(/[−–]/g, '-')
    .replaceAll(/(?<=\d)[\s'’](?=\d{3})/g, '');

const GROUPED = { ',': /^[-+]?[1-9]\d{0,2}(,\d{3})+$/, '.': /^[-+]?[1-9]\d{0,2}(\.\d{3})+$/ };
const FRACTION = { ',': /^[-+]?[\d.]*,\d+(e[-+]?\d+)?$/i, '.': /^[-+]?[\d,]*\.\d+(e[-+]?\d+)?$/i };

/** Reads numbers as a file writes them. Whether 1,234 is over a thousand is decided by its other cells. */
export function numberParser(sample: string[][]): (cell: string | undefined) => number {
  const cells = sample.slice(0, 200).flat().map(bare);
  const isDecimalMark = (mark: ',' | '.') =>
    cells.some((cell) => FRACTION[mark].test(cell) && !GROUPED[mark].test(cell));
  const [comma, point] = [isDecimalMark(','), isDecimalMark('.')];
  const grouping = comma === point ? undefined : GROUPED[comma ? '.' : ','];

  function spelled(cell: string): number {
    const text = bare(cell);
    const mark = Math.max(text.lastIndexOf(','), text.lastIndexOf('.'));
    const whole = text.slice(0, Math.max(0, mark));
    let plain = text;
    if (mark >= 0) {
      const onlyGroups = grouping?.test(text) || (whole.includes(text[mark]) && isGrouped(text));
      if (onlyGroups) plain = text.replaceAll(/[.,]/g, '');
      else if (!whole.includes(text[mark])) {
        plain = `${isGrouped(whole) ? whole.replaceAll(/[.,]/g, '') : whole}.${text.slice(mark + 1)}`;
      }
    }
    return DECIMAL.test(plain) && Number.isFinite(+plain) ? +plain : NaN;
  }

  return (cell = '') => {
    if (comma && cell.includes('.')) return spelled(cell);
    const value = +(comma ? cell.replace(',', '.') : cell);
    // JavaScript reads a blank as zero, so zeros take the careful way too.
    return value !== 0 && Number.isFinite(value) ? value : spelled(cell);
  };
}

const isGrouped = (text: string): boolean => GROUPED[','].test(text) || GROUPED['.'].test(text);
