package io.parquetfileset.pattern;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A format such as {@code yyyy-MM}: runs of {@code y M d H m s} between other characters. */
public final class DateParts {
    private static final String LETTERS = "yMdHms";
    private static final List<ChronoUnit> UNITS = List.of(
            ChronoUnit.YEARS,
            ChronoUnit.MONTHS,
            ChronoUnit.DAYS,
            ChronoUnit.HOURS,
            ChronoUnit.MINUTES,
            ChronoUnit.SECONDS);
    private static final Pattern RUN = Pattern.compile("'([^']*)'|(\\p{Alpha})\\2*|.");
    private static final Pattern START_OF_A_TIME =
            Pattern.compile("(\\d{4})(?:-?(\\d\\d)(?:-?(\\d\\d)(?:[T _-]?(\\d\\d)(?::(\\d\\d)(?::(\\d\\d))?)?)?)?)?");
    private static final int ABSENT = -1;

    private final List<Integer> fields = new ArrayList<>();
    private final Pattern shape;
    private final DateTimeFormatter format;

    DateParts(String text) {
        StringBuilder regex = new StringBuilder();
        for (Matcher run = RUN.matcher(text); run.find(); ) {
            if (run.group(2) == null) {
                regex.append(Pattern.quote(PathText.escape(requireNonNullElse(run.group(1), run.group()))));
                continue;
            }
            int field = LETTERS.indexOf(run.group(2));
            int width = run.group().length();
            if (field < 0 || (field == 0 ? width != 4 : width > 2)) {
                throw new IllegalArgumentException();
            }
            fields.add(field);
            regex.append(width == 1 ? "(\\d{1,2})" : "(\\d{" + width + "})");
        }
        if (fields.isEmpty()) {
            throw new IllegalArgumentException();
        }
        shape = Pattern.compile(regex.toString());
        format = DateTimeFormatter.ofPattern(text, Locale.ROOT);
    }

    /** Year to second, each {@link #ABSENT} unless the text has it; null if the text has another shape. */
    int @Nullable [] parse(String escaped) {
        Matcher digits = shape.matcher(escaped.replace(":", "%3A"));
        if (!digits.matches()) {
            return null;
        }
        int[] values = new int[UNITS.size()];
        Arrays.fill(values, ABSENT);
        for (int i = 0; i < fields.size(); i++) {
            values[fields.get(i)] = Integer.parseInt(digits.group(i + 1));
        }
        return values;
    }

    String render(LocalDateTime moment) {
        return format.format(moment);
    }

    /** One of {@code y M d H m s} for each part, in order. */
    String letters() {
        return fields.stream().map(field -> LETTERS.substring(field, field + 1)).collect(joining());
    }

    /**
     * The time that text such as {@code 2024-01} or {@code 2024-01-31 10:00:00} may stand for, where it has been cut
     * from something finer. Null for other text.
     */
    public static @Nullable Span spanOf(String text) {
        Matcher parts = START_OF_A_TIME.matcher(text);
        if (!parts.matches()) {
            return null;
        }
        int[] values = IntStream.rangeClosed(1, UNITS.size())
                .map(group -> parts.group(group) == null ? ABSENT : Integer.parseInt(parts.group(group)))
                .toArray();
        for (int field = values.length - 1; field > 2 && values[field] <= 0; field--) {
            values[field] = ABSENT;
        }
        try {
            Span span = new Span(values);
            span.end();
            return span;
        } catch (DateTimeException e) {
            return null;
        }
    }

    /** The smallest part in the format. */
    ChronoUnit finest() {
        return UNITS.get(Collections.max(fields));
    }

    boolean isWholeDate() {
        return Set.copyOf(fields).equals(Set.of(0, 1, 2));
    }

    /** What the parts seen so far, from any number of captures, say about one column. */
    public record Span(int[] values) {
        Span with(int[] more) {
            return new Span(IntStream.range(0, values.length)
                    .map(i -> values[i] == ABSENT ? more[i] : values[i])
                    .toArray());
        }

        boolean hasTime() {
            return Arrays.stream(values, 3, 6).anyMatch(value -> value != ABSENT);
        }

        /** Parts that the path lacks are their lowest value. */
        LocalDateTime lowest() {
            return upTo(values.length);
        }

        /** The start of the span, or null without a year. */
        public @Nullable LocalDateTime start() {
            return known() == 0 ? null : upTo(known());
        }

        /** The first moment after the span. Only for a span with a start. */
        public LocalDateTime end() {
            return upTo(known()).plus(1, UNITS.get(known() - 1));
        }

        private int known() {
            int known = 0;
            while (known < values.length && values[known] != ABSENT) {
                known++;
            }
            return known;
        }

        private LocalDateTime upTo(int count) {
            int[] parts = {1970, 1, 1, 0, 0, 0};
            for (int i = 0; i < count; i++) {
                parts[i] = values[i] == ABSENT ? parts[i] : values[i];
            }
            return LocalDateTime.of(parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]);
        }
    }
}
