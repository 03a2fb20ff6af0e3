package io.parquetfileset.text.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.parquetfileset.parquet.Limits;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.write.Input;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads what stands above the rows of a CSV file: a {@code sep=} line, titles and the header. */
final class CsvHead {
    private static final String SEPARATORS = ",;\t|";
    private static final Pattern SEP_LINE = Pattern.compile("(?i)\"?sep=([\\p{Punct}\t ])\"?\\1*(\r\n?|\n)");

    private final Blocks blocks;
    private final TextOptions options;
    private final Input.Expected expected;
    private final Predicate<String> known;
    private int lines;
    private @Nullable String titleWarning;

    CsvHead(Blocks blocks, TextOptions options, Input.Expected expected) {
        this.blocks = blocks;
        this.options = options;
        this.expected = expected;
        // Not those of this commit, which on a second reading would be the text's own.
        Names target = new Names(expected.fixed());
        known = name -> target.find(name) >= 0 || expected.declared().type(name) != null;
    }

    /** How many lines {@link #read} has passed. */
    int lines() {
        return lines;
    }

    /** Names the title that was passed over, if there was one. */
    @Nullable
    String titleWarning() {
        return titleWarning;
    }

    /** Null for a text without a row. */
    @Nullable
    Csv read() throws IOException {
        Character separator = takeSeparator();
        int wanted = Blocks.BYTES;
        CsvLayout layout = layout(blocks.peek(wanted), separator);
        while (layout.rows().size() < 2 && !blocks.hasEnded() && wanted < Blocks.MAX_ROW_BYTES) {
            wanted = Math.min(Blocks.MAX_ROW_BYTES, 4 * wanted);
            layout = layout(blocks.peek(wanted), separator);
        }
        ByteSink head = blocks.peek(0);
        if (layout.rows().isEmpty()
                && blocks.hasEnded()
                && Words.indexOf(head.array(), 0, head.size(), '"') == head.size()) {
            return null;
        }
        if (layout.rows().isEmpty()) {
            throw (blocks.hasEnded() ? new TextFault(0, "has a quote that is never closed.") : Blocks.tooLong())
                    .after(lines);
        }
        Limits.requireColumns(layout.first().cells().size());
        List<String> header = options.header() ? takeHeader(layout) : List.of();
        int named = header.size();
        while (named > 1 && header.get(named - 1).isBlank()) {
            named--;
        }
        return new Csv(
                layout.dialect(),
                options.header() ? unique(header) : namesWithoutHeader(),
                header.subList(0, named),
                options.nullTexts(),
                name -> expected.declared().type(name) != null);
    }

    private @Nullable Character takeSeparator() throws IOException {
        ByteSink head = blocks.peek(Blocks.BYTES);
        Matcher line = SEP_LINE.matcher(new String(head.array(), 0, Math.min(head.size(), 4096), ISO_8859_1));
        if (!line.lookingAt()) {
            return options.separator();
        }
        blocks.skip(line.end());
        lines++;
        return requireNonNullElse(options.separator(), line.group(1).charAt(0));
    }

    private CsvLayout layout(ByteSink head, @Nullable Character given) {
        CsvLayout layout = given != null ? layout(head, new CsvDialect(given, false)) : likeliest(head);
        return options.header() && layout.isPadded()
                ? layout(head, new CsvDialect(layout.dialect().separator(), true))
                : layout;
    }

    private CsvLayout layout(ByteSink head, CsvDialect dialect) {
        return CsvLayout.of(head, blocks.hasEnded(), dialect, options.header(), known);
    }

    private CsvLayout likeliest(ByteSink head) {
        List<CsvLayout> layouts = SEPARATORS
                .chars()
                .filter(separator -> Words.indexOf(head.array(), 0, head.size(), separator) < head.size())
                .mapToObj(separator -> layout(head, new CsvDialect((char) separator, false)))
                .filter(layout -> layout.score() > 0 && layout.first().cells().size() > 1)
                .sorted(Comparator.comparingInt(layout -> -layout.score()))
                .toList();
        if (layouts.isEmpty()) {
            return layout(head, new CsvDialect(',', false));
        }
        List<CsvLayout> expectedOnes =
                layouts.stream().filter(this::isAsExpected).toList();
        List<CsvLayout> candidates = expectedOnes.isEmpty() ? layouts : expectedOnes;
        CsvLayout best = candidates.getFirst();
        for (CsvLayout rival : candidates.subList(1, candidates.size())) {
            if (rival.score() == best.score()
                    || (rival.isRegular() && rival.first().end() < best.first().end())) {
                throw new FileSetException("The first rows could be parted by [%s] as well as by [%s]. Set Separator."
                        .formatted(shown(best), shown(rival)));
            }
        }
        return best;
    }

    private boolean isAsExpected(CsvLayout layout) {
        return options.header()
                ? layout.first().hasAny(known)
                : layout.first().cells().size() == namesWithoutHeader().size();
    }

    private static String shown(CsvLayout layout) {
        return Character.toString(layout.dialect().separator()).replace("\t", "\\t");
    }

    private List<String> takeHeader(CsvLayout layout) throws IOException {
        CsvLayout.Row header = layout.first();
        try {
            Tokens.requireUtf8(blocks.peek(0).array(), header.end());
        } catch (TextFault e) {
            throw e.after(lines);
        }
        String start = String.join(shown(layout), header.cells());
        String shown = start.substring(0, Math.min(80, start.length()));
        if (!header.wellQuoted()) {
            throw new FileSetException(
                    "The header [%s] goes on after a closing quote. Check Separator and the quotes.".formatted(shown));
        }
        if (layout.doubtful()) {
            throw new FileSetException(
                    "The header may be the first row, or [%s] under a title. Name two columns of the header in Column Types, or its only one."
                            .formatted(shown));
        }
        if (!header.hasAny(known) && layout.startsWithData()) {
            throw new FileSetException(
                    "The first row [%s] looks like data. If so, set Header to false and name the columns in Column Types. If it is the header, name one of its columns there."
                            .formatted(shown));
        }
        if (!header.hasAny(known)
                && layout.rows().size() == 1
                && blocks.hasEnded()
                && header.cells().size() == 1) {
            throw new FileSetException("The content is no table, but one line of text: [%s].".formatted(shown));
        }
        if (layout.titles() > 0) {
            titleWarning =
                    "%d rows above the header [%s] were passed over as titles.".formatted(layout.titles(), shown);
        }
        blocks.skip(header.end());
        lines += header.lines();
        return header.cells();
    }

    /** Other tools take names that differ only in letter case for one. */
    private static List<String> unique(List<String> header) {
        Set<String> given =
                header.stream().map(name -> Names.fold(name.strip())).collect(toSet());
        Map<String, Integer> uses = new HashMap<>();
        List<String> names = new ArrayList<>();
        for (String cell : header) {
            String base = cell.isBlank() ? "column" + (names.size() + 1) : cell.strip();
            String name = base;
            while (uses.containsKey(Names.fold(name))
                    || (!name.equals(cell.strip()) && given.contains(Names.fold(name)))) {
                name = base + "_" + (uses.merge(Names.fold(base), 1, Integer::sum) + 1);
            }
            uses.put(Names.fold(name), 0);
            names.add(name);
        }
        return names;
    }

    private List<String> namesWithoutHeader() {
        List<String> declared = expected.declared().columns().names();
        List<String> names = declared.isEmpty() ? expected.fixed().names() : declared;
        if (names.isEmpty()) {
            throw new FileSetException(TextOptions.NO_NAMES);
        }
        return names;
    }
}
