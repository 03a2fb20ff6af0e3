package io.parquetfileset.text.input;

/** The first block did not tell how to read the rest, so all of the text has to be looked at first. */
final class Misjudged extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Misjudged() {
        super(null, null, false, false);
    }
}
