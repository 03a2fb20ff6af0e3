package io.parquetfileset.pattern;

import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.Resolution;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns pattern text into tokens: one list for each way through its {@code {a,b}} alternatives. */
final class PatternParser {
    private static final int MAX_LENGTH = 8192;
    private static final int MAX_ALTERNATIVES = 1024;
    private static final int MAX_DEPTH = 16;
    private static final Pattern CAPTURE = Pattern.compile(
            "\\{([^{},:*?/\\\\\\[]+)(?::(decimal\\( *(\\d{1,4}) *, *(\\d{1,4}) *\\)|bucket\\((\\d{1,9})\\)|[^{},/]+))?}",
            Pattern.CASE_INSENSITIVE);

    private final String text;
    private int at;

    private PatternParser(String text) {
        this.text = text;
    }

    static List<List<Token>> parse(String text) {
        if (text.length() > MAX_LENGTH) {
            throw new FileSetException("The pattern is longer than the limit of %d characters.".formatted(MAX_LENGTH));
        }
        return new PatternParser(text).sequence(0);
    }

    private List<List<Token>> sequence(int depth) {
        List<List<Token>> ways = new ArrayList<>(List.of(new ArrayList<>()));
        while (at < text.length() && !(depth > 0 && (text.charAt(at) == ',' || text.charAt(at) == '}'))) {
            List<List<Token>> next = element(depth);
            if (next.size() == 1) {
                ways.forEach(way -> way.addAll(next.getFirst()));
                continue;
            }
            if (ways.size() * next.size() > MAX_ALTERNATIVES) {
                throw malformed("it has more than " + MAX_ALTERNATIVES + " alternatives");
            }
            ways = ways.stream()
                    .<List<Token>>flatMap(way -> next.stream().map(more -> {
                        List<Token> joined = new ArrayList<>(way);
                        joined.addAll(more);
                        return joined;
                    }))
                    .toList();
        }
        return ways;
    }

    private List<List<Token>> element(int depth) {
        if (text.charAt(at) == '{') {
            return braces(depth);
        }
        int character = next();
        if (character == '*' && text.startsWith("*", at)) {
            return globstar();
        }
        return List.of(List.of(
                switch (character) {
                    case '/' -> Token.Mark.SLASH;
                    case '*' -> Token.Mark.STAR;
                    case '?' -> new Token.OneOf(List.of(), true);
                    case '[' -> characterClass();
                    case '}' -> throw malformed("this } closes nothing; write \\} for the character");
                    default -> {
                        int literal = unescaped(character);
                        yield literal == '/' ? Token.Mark.SLASH : new Token.Literal(Character.toString(literal));
                    }
                }));
    }

    /** Within a name, a double star stands for the rest of it, any folders, and the start of another name. */
    private List<List<Token>> globstar() {
        boolean startsName = at == 1 || text.charAt(at - 2) == '/';
        while (text.startsWith("*", at)) {
            at++;
        }
        if (startsName && (at == text.length() || text.charAt(at) == '/')) {
            return List.of(List.of(Token.Mark.GLOBSTAR));
        }
        if (text.startsWith("/", at)
                && (text.lastIndexOf("{**/", at) == at - 3 || text.lastIndexOf(",**/", at) == at - 3)) {
            return List.of(List.of(Token.Mark.GLOBSTAR));
        }
        return List.of(
                List.of(Token.Mark.STAR),
                List.of(Token.Mark.STAR, Token.Mark.SLASH, Token.Mark.GLOBSTAR, Token.Mark.SLASH, Token.Mark.STAR));
    }

    private List<List<Token>> braces(int depth) {
        Matcher capture = CAPTURE.matcher(text).region(at, text.length());
        if (capture.lookingAt()) {
            Token token = capture(capture);
            at = capture.end();
            return List.of(List.of(token));
        }
        if (text.startsWith("{}", at)) {
            throw malformed("{} names no column");
        }
        if (depth == MAX_DEPTH) {
            throw malformed("braces are nested more than " + MAX_DEPTH + " deep");
        }
        List<List<Token>> ways = new ArrayList<>();
        do {
            at++;
            ways.addAll(sequence(depth + 1));
            if (at == text.length()) {
                throw malformed("a { is never closed");
            }
        } while (text.charAt(at) == ',');
        at++;
        return ways;
    }

    private Token capture(Matcher capture) {
        String column = capture.group(1).strip();
        String kind = capture.group(2);
        if (kind == null) {
            return new Token.Whole(column, null);
        }
        if (capture.group(3) != null) {
            return new Token.Whole(
                    column, new DecimalType(Integer.parseInt(capture.group(3)), Integer.parseInt(capture.group(4))));
        }
        if (capture.group(5) != null && Integer.parseInt(capture.group(5)) > 0) {
            return new Token.Bucketed(column, Integer.parseInt(capture.group(5)));
        }
        ColumnType declared = switch (Names.fold(kind.strip())) {
            case "string" -> ColumnType.STRING;
            case "int" -> ColumnType.INT32;
            case "long" -> ColumnType.INT64;
            case "boolean" -> ColumnType.BOOLEAN;
            case "date" -> ColumnType.DATE;
            case "timestamp" -> new TimestampType(Resolution.MICROS, true);
            default -> null;
        };
        try {
            return declared != null ? new Token.Whole(column, declared) : new Token.Dated(column, new DateParts(kind));
        } catch (IllegalArgumentException e) {
            throw malformed(
                    "[%s] is not one of string, int, long, decimal(p,s), boolean, date, timestamp, bucket(n), or date parts from yyyy MM dd HH mm ss, in just that letter case"
                            .formatted(kind));
        }
    }

    private Token characterClass() {
        boolean negated = text.startsWith("!", at) || text.startsWith("^", at);
        at += negated ? 1 : 0;
        List<Integer> ranges = new ArrayList<>();
        while (ranges.isEmpty() || !text.startsWith("]", at)) {
            if (at == text.length()) {
                throw malformed("a [ is never closed");
            }
            int low = unescaped(next());
            int high = low;
            if (text.startsWith("-", at) && at + 1 < text.length() && text.charAt(at + 1) != ']') {
                at++;
                high = unescaped(next());
            }
            if (high < low) {
                throw malformed("a range runs backwards");
            }
            ranges.addAll(List.of(low, high));
        }
        at++;
        return new Token.OneOf(ranges, negated);
    }

    private int unescaped(int character) {
        if (character == '\\' && at == text.length()) {
            throw malformed("it ends in a lone \\");
        }
        return character == '\\' ? next() : character;
    }

    private int next() {
        int character = text.codePointAt(at);
        at += Character.charCount(character);
        return character;
    }

    private FileSetException malformed(String reason) {
        return new FileSetException("The pattern [%s] is malformed at character %d: %s."
                .formatted(text, Math.min(at + 1, text.length()), reason));
    }

    /** Cuts tokens at their slashes and joins neighbouring literals. */
    static List<List<Token>> segments(List<Token> tokens, String pattern) {
        List<List<Token>> segments = new ArrayList<>(List.of(new ArrayList<>()));
        for (Token token : tokens) {
            List<Token> last = segments.getLast();
            if (token == Token.Mark.SLASH) {
                segments.add(new ArrayList<>());
            } else if (token instanceof Token.Literal next
                    && !last.isEmpty()
                    && last.getLast() instanceof Token.Literal before) {
                last.set(last.size() - 1, new Token.Literal(before.text() + next.text()));
            } else {
                last.add(token);
            }
        }
        segments.removeIf(segment -> segment.isEmpty() || segment.equals(List.of(new Token.Literal("."))));
        if (segments.contains(List.<Token>of(new Token.Literal("..")))) {
            throw new FileSetException("The pattern [%s] leaves Directory. Remove the [..].".formatted(pattern));
        }
        return segments;
    }
}
