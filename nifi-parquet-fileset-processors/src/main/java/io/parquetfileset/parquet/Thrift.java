package io.parquetfileset.parquet;

import java.nio.ByteBuffer;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TConfiguration;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.transport.TTransport;
import shaded.parquet.org.apache.thrift.transport.TTransportException;

/**
 * Lets parquet-java's generated parsers read straight from an array. Its own entry points take a stream, at a call for
 * each byte, and intern every string, which together cost more than the rows of a small file. For one thread at a time.
 */
final class Thrift extends TTransport {
    private static final ByteBuffer SKIPPED = ByteBuffer.allocate(0);

    private final TCompactProtocol protocol;
    private byte[] array = new byte[0];
    private int at;
    private int end;

    /** Without {@code bounds}, the least and greatest values in statistics come out empty. */
    Thrift(boolean bounds) {
        protocol = new TCompactProtocol(this) {
            @Override
            public ByteBuffer readBinary() throws TException {
                ByteBuffer view = super.readBinary();
                return bounds ? ByteBuffer.allocate(view.remaining()).put(view).flip() : SKIPPED;
            }
        };
    }

    /** Fills {@code into} and returns its length, or -1 if {@code bytes} end before it does. */
    int parse(Slice bytes, TBase<?, ?> into) throws TException {
        array = bytes.array();
        at = bytes.start();
        end = bytes.end();
        protocol.reset();
        try {
            into.read(protocol);
        } catch (TTransportException e) {
            return -1;
        }
        return at - bytes.start();
    }

    @Override
    public byte[] getBuffer() {
        return array;
    }

    @Override
    public int getBufferPosition() {
        return at;
    }

    @Override
    public int getBytesRemainingInBuffer() {
        return end - at;
    }

    @Override
    public void consumeBuffer(int length) {
        at += length;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws TTransportException {
        checkReadBytesAvailable(length);
        System.arraycopy(array, at, into, offset, length);
        at += length;
        return length;
    }

    @Override
    public void checkReadBytesAvailable(long length) throws TTransportException {
        if (length < 0 || length > end - at) {
            throw new TTransportException(TTransportException.END_OF_FILE);
        }
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public TConfiguration getConfiguration() {
        return TConfiguration.DEFAULT;
    }

    @Override
    public void updateKnownMessageSize(long size) {}

    @Override
    public void resetMessageSizeAndConsumedBytes(long size) {}

    @Override
    public boolean isOpen() {
        return true;
    }

    @Override
    public void open() {}

    @Override
    public void close() {}
}
