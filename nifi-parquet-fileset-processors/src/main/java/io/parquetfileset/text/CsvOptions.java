package io.parquetfileset.text;

import io.parquetfileset.schema.FileSetException;

/** How CSV is written. {@code separator} is ASCII. */
public record CsvOptions(char separator, boolean header, String nullText, Quotes quotes) {
    public enum Quotes {
        AS_NEEDED,
        ALWAYS,
        NEVER
    }

    public CsvOptions {
        if (nullText.chars().anyMatch(each -> each == separator || each == '"' || each < ' ')) {
            throw new FileSetException("It may not hold the separator, a double quote or a line break.");
        }
    }
}
