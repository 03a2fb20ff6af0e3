package io.parquetfileset.text.input;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.parquetfileset.parquet.Limits;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.UnfitException;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.write.Input;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The CSV or JSON of one FlowFile, which may be read more than once. For one thread.
 *
 * <p>Types and spellings hold for all values, yet most texts are read once: the first block suggests them, and every
 * later cell is checked as it is parsed. One that would have changed them ends that reading, in favour of a survey of
 * the whole text, by which it is then read again.
 */
public final class TextInput {
    /** Of all keys at all depths, which is far past the columns that could be written. */
    private static final int MAX_SURVEYS = 10 * Limits.COLUMNS;

    private static final int BLOCKS_BETWEEN_COUNTS = 8;

    private final Supplier<InputStream> content;
    private final long size;
    private final TextOptions options;
    private final Resources resources;
    private @Nullable Survey whole;

    /** {@code content} opens the bytes anew, which is asked for only once the last stream has been closed. */
    public TextInput(Supplier<InputStream> content, long size, TextOptions options, Resources resources) {
        this.content = content;
        this.size = size;
        this.options = options;
        this.resources = resources;
    }

    /** {@code bytes} is the content, opened already. */
    public Input.Reader open(InputStream bytes, Input.Expected expected) throws IOException {
        return new Reading(new Sweep<>(bytes, size, options, expected, resources), expected);
    }

    private static Survey survey(Tokens tokens) {
        Survey table = new Survey();
        tokens.survey(table);
        return table;
    }

    private Survey surveyAll(Input.Expected expected) throws IOException {
        Survey table = new Survey();
        try (InputStream bytes = content.get();
                Sweep<Survey> sweep = new Sweep<>(bytes, size, options, expected, resources)) {
            for (int blocks = 1;
                    sweep.next((tokens, block) -> survey(tokens)) instanceof Sweep.Done<Survey> done;
                    blocks++) {
                table.mergeRows(done.result(), done.linesBefore());
                sweep.fitBlocksTo(table.fields.size());
                if (blocks % BLOCKS_BETWEEN_COUNTS == 0 && table.size() > MAX_SURVEYS) {
                    Limits.requireColumns(MAX_SURVEYS);
                }
            }
        }
        return table;
    }

    /** The rows of a block from {@code first} on, as vectors. */
    private record Slice(int first, Batch batch, Map<Integer, UnfitException> unfit) {
        int end() {
            return first + batch.size();
        }
    }

    private record Origin(Sweep.Done<Slice> block, Slice slice) implements Input.Origin {
        @Override
        public Map<Integer, UnfitException> unfit() {
            return slice.unfit();
        }

        @Override
        public long line(int row) {
            return block.linesBefore() + block.tokens().line(slice.first() + row) + 1;
        }

        @Override
        public Map<String, @Nullable Object> values(int row) {
            int index = slice.first() + row;
            return block.tokens().malformed.containsKey(index)
                    ? Collections.singletonMap(Tokens.UNPARSED, block.tokens().source(index))
                    : block.tokens().values(index);
        }
    }

    private final class Reading implements Input.Reader {
        private final Sweep<Slice> sweep;
        private final Input.Expected expected;
        private final List<String> warnings = new ArrayList<>();

        /** Both are set with the first block, before any worker starts. */
        private ColumnPlan.@Nullable Struct plan;

        private boolean surveyed;
        private @Nullable Origin last;
        private boolean revised;

        Reading(Sweep<Slice> sweep, Input.Expected expected) {
            this.sweep = sweep;
            this.expected = expected;
            if (sweep.titleWarning() instanceof String warning) {
                warnings.add(warning);
            }
        }

        @Override
        public Input.@Nullable Chunk next() throws IOException {
            try {
                last = revised ? null : after(last);
                return last == null
                        ? null
                        : new Input.Vectors(
                                requireNonNull(plan).type(), last.slice().batch(), last);
            } catch (Misjudged e) {
                sweep.close();
                revised = true;
                whole = surveyAll(expected);
                return new Input.Revised(plan(whole, true).type());
            }
        }

        private @Nullable Origin after(@Nullable Origin before) throws IOException {
            if (before != null && before.slice().end() < before.block().tokens().rows) {
                return new Origin(
                        before.block(),
                        slice(before.block().tokens(), before.slice().end()));
            }
            return sweep.next(this::firstSlice) instanceof Sweep.Done<Slice> block
                    ? new Origin(block, block.result())
                    : null;
        }

        private Slice firstSlice(Tokens tokens, Blocks.Block block) {
            if (block.first()) {
                Survey table = requireNonNullElseGet(whole, Survey::new);
                if (whole == null) {
                    table.mergeRows(survey(tokens), sweep.lines());
                }
                surveyed = whole != null || block.last();
                plan = plan(table, surveyed);
                sweep.fitBlocksTo(plan.fields().size());
            }
            return slice(tokens, 0);
        }

        private ColumnPlan.Struct plan(Survey table, boolean complete) {
            Planner planner = new Planner(expected, options, requireNonNull(sweep.syntax), complete);
            ColumnPlan.Struct planned = planner.plan(table);
            Limits.requireColumns(ColumnType.leaves(planned.type()));
            warnings.addAll(planner.warnings());
            return planned;
        }

        private Slice slice(Tokens tokens, int first) {
            ColumnPlan.Struct table = requireNonNull(plan);
            int end = (int) Math.min(tokens.rows, (long) first + tokens.rowsAtATime(table));
            CellReader cells = new CellReader(tokens.text.array(), surveyed, options.zone());
            tokens.malformed.subMap(first, end).forEach((row, reason) -> cells.unfit.put(row - first, reason));
            return new Slice(first, new Batch(tokens.read(table, first, end, cells), end - first), cells.unfit);
        }

        @Override
        public boolean namesAllColumns() {
            return sweep.syntax instanceof Csv;
        }

        @Override
        public List<String> warnings() {
            return warnings;
        }

        @Override
        public void close() throws IOException {
            sweep.close();
        }
    }
}
