package io.parquetfileset.filter;

import io.parquetfileset.schema.FileSetException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts a filter into words, symbols and quoted pieces, with one token of look-ahead. */
final class FilterLexer {
    enum Kind {
        WORD,
        NAME,
        TEXT,
        NUMBER,
        PARAMETER,
        SYMBOL,
        END
    }

    private static final Pattern BARE = Pattern.compile(
            "(?<word>[\\p{L}_][\\p{L}\\p{M}\\d_$]*+)|(?<number>(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][-+]?\\d++)?)|:(?<parameter>[\\p{L}\\d_]++(?:[.-][\\p{L}\\d_]++)*+)|<=|>=|<>|!=|==|(?s:.)");

    private final String source;
    private int start;
    private int end;
    private Kind kind = Kind.END;
    private String text = "";

    FilterLexer(String source) {
        this.source = source;
        advance();
    }

    Kind kind() {
        return kind;
    }

    String text() {
        return text;
    }

    /** Returns the current token's text and moves on. */
    String take() {
        String taken = text;
        advance();
        return taken;
    }

    boolean isAt(String keyword) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(keyword);
    }

    boolean accept(String keyword) {
        boolean found = isAt(keyword);
        if (found) {
            advance();
        }
        return found;
    }

    void expect(String keyword) {
        if (!accept(keyword)) {
            throw expected(keyword);
        }
    }

    FileSetException expected(String what) {
        return malformed("expected %s but found %s".formatted(what, kind == Kind.END ? "the end" : "[" + text + "]"));
    }

    FileSetException malformed(String reason) {
        return new FileSetException("The Row Filter is malformed at character %d, near [%s]: %s."
                .formatted(
                        start + 1,
                        source.substring(Math.max(0, start - 30), Math.min(source.length(), start + 30)),
                        reason));
    }

    private void advance() {
        start = end;
        while (start < source.length()
                && (Character.isWhitespace(source.charAt(start)) || Character.isSpaceChar(source.charAt(start)))) {
            start++;
        }
        if (start == source.length()) {
            kind = Kind.END;
            text = "";
            return;
        }
        char first = source.charAt(start);
        if (first == '\'' || first == '"' || first == '`') {
            quoted(first);
            return;
        }
        Matcher token = BARE.matcher(source).region(start, source.length());
        end = token.lookingAt() ? token.end() : source.length();
        kind = token.group("word") != null
                ? Kind.WORD
                : token.group("number") != null
                        ? Kind.NUMBER
                        : token.group("parameter") != null ? Kind.PARAMETER : Kind.SYMBOL;
        text = source.substring(kind == Kind.PARAMETER ? start + 1 : start, end);
    }

    private void quoted(char quote) {
        end = start;
        do {
            end = source.indexOf(quote, end + 1) + 1;
            if (end == 0) {
                throw malformed("a " + quote + " is never closed");
            }
        } while (end < source.length() && source.charAt(end) == quote);
        kind = quote == '\'' ? Kind.TEXT : Kind.NAME;
        text = source.substring(start + 1, end - 1).replace("" + quote + quote, "" + quote);
    }
}
