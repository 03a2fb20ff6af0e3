package io.parquetfileset.text.input;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.tasks.InOrder;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.write.Input;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** One way through a text: its blocks are tokenized and worked on by workers, and come back in order. For one thread. */
final class Sweep<T> implements Closeable {
    /** What a block takes for each of its bytes, as tokens and as vectors. */
    private static final int EXPANSION = 8;

    /** Wide rows get larger blocks, since each column costs something for each block. */
    private static final int BLOCK_BYTES_A_COLUMN = 1024;

    private static final int LARGEST_BLOCK = 4 << 20;

    /** What was made of a block. */
    record Done<T>(Tokens tokens, T result, long linesBefore) {}

    private final InputStream text;
    private final TextOptions options;
    private final Resources resources;
    private final Blocks blocks;
    private final CsvHead head;
    private final Deque<Done<T>> ready = new ArrayDeque<>();
    private final InOrder<Done<T>> parsing;
    private int blockBytes = Blocks.BYTES;
    private long lines;

    /** Null for a text without a row. */
    final @Nullable Syntax syntax;

    /** Reads what stands before the rows. Takes over {@code content}, whose length is {@code size}, unless it fails. */
    Sweep(InputStream content, long size, TextOptions options, Input.Expected expected, Resources resources)
            throws IOException {
        this.options = options;
        this.resources = resources;
        parsing = new InOrder<>(resources.threads() + 1, resources.memory().decoding(), this::take);
        try {
            text = TextContent.decoded(content, options.charset());
            blocks = new Blocks(text, size);
            head = new CsvHead(blocks, options, expected);
            syntax = TextContent.jsonLayout(blocks, options) instanceof JsonLayout json ? json : head.read();
        } catch (CharacterCodingException | ZipException | EOFException e) {
            throw unreadable(e, options, 0);
        }
        lines = head.lines();
    }

    private static FileSetException unreadable(IOException fault, TextOptions options, long lines) {
        return fault instanceof CharacterCodingException
                ? new TextFault(0, "or a later one " + TextContent.undecodable(options.charset())).after(lines)
                : new FileSetException("The gzipped content is cut short or corrupt. Restore it from its source.");
    }

    @Nullable
    String titleWarning() {
        return head.titleWarning();
    }

    /** Before the next block. */
    long lines() {
        return lines;
    }

    void fitBlocksTo(int columns) {
        blockBytes = Math.clamp((long) BLOCK_BYTES_A_COLUMN * columns, Blocks.BYTES, LARGEST_BLOCK);
    }

    private void take(Done<T> done) {
        ready.add(new Done<>(done.tokens(), done.result(), lines));
        lines += done.tokens().lines;
    }

    /** Null at the end. The first block is done on this thread, and before any other is read. */
    @Nullable
    Done<T> next(BiFunction<Tokens, Blocks.Block, T> work) throws IOException {
        try {
            while (ready.isEmpty() && syntax != null && nextBlock(syntax) instanceof Blocks.Block block) {
                submit(syntax, block, work);
            }
            return ready.poll();
        } catch (TextFault e) {
            throw e.after(lines);
        } catch (CharacterCodingException | ZipException | EOFException e) {
            throw unreadable(e, options, lines);
        }
    }

    private Blocks.@Nullable Block nextBlock(Syntax known) throws IOException {
        resources.stop().check();
        try {
            return blocks.next(known, blockBytes);
        } catch (TextFault e) {
            // Its line is known once the blocks before it have been counted.
            parsing.finish();
            throw e;
        }
    }

    private void submit(Syntax known, Blocks.Block block, BiFunction<Tokens, Blocks.Block, T> work) throws IOException {
        parsing.require((long) EXPANSION * block.bytes().size());
        Callable<Done<T>> task = () -> {
            Tokens tokens = known.tokenize(block);
            return new Done<>(tokens, work.apply(tokens, block), 0);
        };
        if (block.first() || block.last() || resources.threads() == 1) {
            parsing.finishWith(task);
        } else {
            parsing.submit(task);
        }
    }

    @Override
    public void close() throws IOException {
        parsing.close();
        text.close();
    }
}
