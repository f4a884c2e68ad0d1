"""Each ORM's columns, by the names that they have in SQL."""

from fixtures import opened
from seamline.answers.fields.storage import Storage

MODELS = """
--- drizzle.ts
import { pgTable, serial, text } from "drizzle-orm/pg-core"
export const shelves = pgTable("shelves", { id: serial().primaryKey(), label: text("shelf_label").notNull() })
--- sequelize.js
import { DataTypes, Model, Sequelize } from "sequelize"
const sequelize = new Sequelize("sqlite::memory:")
export class Loan extends Model {}
Loan.init({ dueOn: { type: DataTypes.DATE, field: "due_on" } }, { sequelize, tableName: "loans" })
export const Fine = sequelize.define("Fine", { amount: DataTypes.INTEGER }, { tableName: "fines" })
--- mongoose.js
import mongoose from "mongoose"
const noteSchema = new mongoose.Schema({ text: String })
export const Note = mongoose.model("Note", noteSchema)
--- typeorm.ts
import { Column, Entity, PrimaryGeneratedColumn } from "typeorm"
@Entity("rooms")
export class Room {
  @PrimaryGeneratedColumn() id: number
  @Column({ name: "room_name" }) name: string
  isOpen: boolean
}
--- visits.py
from peewee import CharField, Model
class Visit(Model):
    guest = CharField(column_name="guest_name")
--- shop/models.py
from django.db import models
class Book(models.Model):
    title = models.CharField(db_column="book_title")
    sequel = models.ForeignKey("self", models.CASCADE)
    class Meta:
        db_table = "books"
--- src/main/java/Reader.java
import jakarta.persistence.*;
@Entity @Table(name = "readers")
class Reader {
    @Id Long id;
    String firstName;
    @Column(name = "mail") String email;
    @Transient int age;
}
"""


def test_columns_have_their_names_in_sql():
    with opened(MODELS) as fixture:
        columns = Storage(fixture.workspace.analysis).columns
    assert {f"{one.model.table}.{one.column.name}": one.column.attribute for one in columns} == {
        "shelves.id": "id",
        "shelves.shelf_label": "label",
        "loans.due_on": "dueOn",
        "fines.amount": "amount",
        "notes.text": "text",
        "rooms.id": "id",
        "rooms.room_name": "name",
        "visit.guest_name": "guest",
        "books.book_title": "title",
        "books.sequel_id": "sequel",
        "readers.id": "id",
        "readers.first_name": "firstName",
        "readers.mail": "email",
    }
