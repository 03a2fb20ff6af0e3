package io.parquetfileset.sandbox;

import static java.util.stream.Collectors.joining;

import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.stream.Stream;

/** TPC-H's lineitem table: 6,001,215 rows and 10,000 suppliers at scale 1. */
public final class Lineitem {
    public static final String HEADER =
            "order_key,part_key,supp_key,line_number,quantity,extended_price,discount,tax,return_flag,line_status,ship_date,commit_date,receipt_date,ship_instruct,ship_mode,comment";

    private Lineitem() {}

    public static Path writeCsv(Path file, double scale) throws IOException {
        Files.createDirectories(file.getParent());
        try (Writer out = Files.newBufferedWriter(file)) {
            out.write(HEADER + "\n");
            for (LineItem item : new LineItemGenerator(scale, 1, 1)) {
                out.write(Stream.of(
                                item.getOrderKey(),
                                item.getPartKey(),
                                item.getSupplierKey(),
                                item.getLineNumber(),
                                BigDecimal.valueOf(item.getQuantity() * 100, 2),
                                BigDecimal.valueOf(item.getExtendedPriceInCents(), 2),
                                BigDecimal.valueOf(item.getDiscountPercent(), 2),
                                BigDecimal.valueOf(item.getTaxPercent(), 2),
                                item.getReturnFlag(),
                                item.getStatus(),
                                LocalDate.ofEpochDay(item.getShipDate()),
                                LocalDate.ofEpochDay(item.getCommitDate()),
                                LocalDate.ofEpochDay(item.getReceiptDate()),
                                item.getShipInstructions(),
                                item.getShipMode(),
                                '"' + item.getComment() + '"')
                        .map(String::valueOf)
                        .collect(joining(",", "", "\n")));
            }
        }
        return file;
    }
}
