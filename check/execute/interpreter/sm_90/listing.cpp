#include "listing.h"

#include <algorithm>
#include <map>

namespace sm_90 {

namespace {

using Text = std::string_view;
using Labels = std::map<Text, u32>;

Text trimmed(Text text) {
  size_t begin = text.find_first_not_of(" \t");
  if (begin == Text::npos)
    return {};
  return text.substr(begin, text.find_last_not_of(" \t") + 1 - begin);
}

std::vector<Text> split(Text text, Text separators) {
  std::vector<Text> parts;
  while (!text.empty()) {
    size_t end = std::min(text.find_first_of(separators), text.size());
    if (Text part = trimmed(text.substr(0, end)); !part.empty())
      parts.push_back(part);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

bool eat(Text &text, Text prefix) {
  bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

i64 number(Text text, int base) {
  return std::strtoull(std::string(text).c_str(), nullptr, base);
}

bool isHex(Text text) {
  return text.starts_with("0x") || text.starts_with("-0x");
}

/// Reads R7, UR4, P0 and the like, with a suffix if there is one.
bool parseRegister(Text text, Operand &operand) {
  std::vector<Text> parts = split(text, ".|");
  std::erase(parts, "reuse");
  if (parts.empty() || parts.size() > 2)
    return false;
  Text name = parts[0];
  bool uniform = eat(name, "U"), predicate = eat(name, "P");
  if ((!predicate && !eat(name, "R")) || name.empty())
    return false;
  if (name == (predicate ? "T" : "Z"))
    operand.index = predicate ? TruePredicate : ZeroRow;
  else if (name.find_first_not_of("0123456789") == Text::npos)
    operand.index =
        number(name, 10) +
        uniform * (predicate ? FirstUniformPredicate : FirstUniformRow);
  else
    return false;
  operand.kind = predicate ? Operand::Predicate : Operand::Register;
  operand.name = parts.size() == 2 ? parts[1] : "";
  return true;
}

/// Reads the sum in the last pair of brackets.
bool parseSum(Text text, Operand &operand) {
  for (Text term : split(text.substr(text.rfind('[') + 1), "+]|")) {
    Operand part;
    if (isHex(term)) {
      operand.value = number(term, 16);
    } else if (!parseRegister(term, part)) {
      return false;
    } else if (term.starts_with("U")) {
      operand.uniform = part.index;
    } else {
      operand.index = part.index;
      operand.name = part.name;
    }
  }
  return true;
}

Operand parseOperand(Text text, u64 encoding, const Labels &labels) {
  const Operand name{.kind = Operand::Name, .name = std::string(text)};
  if (isHex(text))
    return {.kind = Operand::Integer, .value = number(text, 16)};
  if (eat(text, "`(")) {
    auto label = labels.find(text.substr(0, text.size() - 1));
    if (label == labels.end())
      return name;
    return {.kind = Operand::Label, .value = label->second};
  }
  Operand operand;
  operand.negated = eat(text, "-");
  operand.inverted = eat(text, "~") || eat(text, "!");
  operand.absolute = eat(text, "|");
  eat(text, "+");
  // The text of a NaN does not show its payload, but the encoding does.
  if (isdigit(text[0]) || text == "INF" || text.ends_with("NAN"))
    return {.kind = Operand::Real, .value = i64(encoding >> 32)};
  if (text.contains('[')) {
    operand.kind = eat(text, "c[") ? Operand::Constant : Operand::Address;
    operand.bank = operand.kind == Operand::Constant ? number(text, 16) : 0;
    return parseSum(text, operand) ? operand : name;
  }
  return parseRegister(text, operand) ? operand : name;
}

u64 encodingOn(Text line) {
  return number(line.substr(line.rfind("/*") + 2), 16);
}
u32 addressOn(Text line) { return number(line.substr(2), 16); }
bool isInstruction(Text line) {
  return line.starts_with("/*") && line.contains(';');
}

Instruction parseInstruction(Text line, Text nextLine, const Labels &labels) {
  size_t begin = line.find("*/") + 2;
  Text text = trimmed(line.substr(begin, line.find(';') - begin));
  Instruction instruction{.address = addressOn(line),
                          .text = std::string(text)};
  u64 low = encodingOn(line), high = encodingOn(nextLine);
  instruction.control = {int(high >> 41 & 15), int(high >> 46 & 7),
                         int(high >> 49 & 7), int(high >> 52 & 63)};

  std::vector<Text> words = split(text.substr(0, text.find("(*")), " ,");
  auto word = words.begin();
  if (eat(*word, "@"))
    instruction.guard = parseOperand(*word++, low, labels);
  std::vector<Text> parts = split(*word++, ".");
  instruction.opcode = parts[0];
  instruction.modifiers = {parts.begin() + 1, parts.end()};
  for (; word != words.end(); ++word)
    instruction.operands.push_back(parseOperand(*word, low, labels));
  return instruction;
}

} // namespace

std::vector<Instruction> parseListing(const std::string &listing) {
  std::vector<Text> lines = split(listing, "\n");
  Labels labels;
  u32 address = 0;
  for (Text line : lines)
    if (isInstruction(line))
      address = addressOn(line) + InstructionBytes;
    else if (line.ends_with(':'))
      labels[line.substr(0, line.size() - 1)] = address;

  std::vector<Instruction> instructions;
  bool inLibrary = false;
  for (size_t i = 0; i + 1 < lines.size(); ++i) {
    if (lines[i].starts_with('$') && lines[i].ends_with(':'))
      inLibrary = lines[i].starts_with("$__internal");
    if (!isInstruction(lines[i]))
      continue;
    instructions.push_back(parseInstruction(lines[i], lines[i + 1], labels));
    instructions.back().inLibrary = inLibrary;
  }
  return instructions;
}

bool Instruction::take(Text modifier) {
  auto found = std::ranges::find(modifiers, modifier);
  if (found == modifiers.end())
    return false;
  modifiers.erase(found);
  return true;
}

int Instruction::takeOneOf(std::initializer_list<Text> choices, int absent) {
  for (const std::string &modifier : modifiers)
    if (auto found = std::ranges::find(choices, modifier);
        found != choices.end()) {
      take(*found);
      return found - choices.begin();
    }
  return absent;
}

int Instruction::requireOneOf(std::initializer_list<Text> choices) {
  int choice = takeOneOf(choices, -1);
  if (choice < 0)
    throw Unsupported();
  return choice;
}

void Instruction::ignore(std::initializer_list<Text> harmless) {
  for (Text modifier : harmless)
    take(modifier);
}

bool Instruction::nextIs(Operand::Kind kind) const {
  return !operands.empty() && operands.front().kind == kind;
}

Operand Instruction::nextWithSuffix() {
  if (operands.empty() || operands.front().kind > Operand::Constant)
    throw Unsupported();
  return next(operands.front().kind);
}

Operand Instruction::next() {
  Operand operand = nextWithSuffix();
  if (!operand.name.empty())
    throw Unsupported();
  return operand;
}

Operand Instruction::next(Operand::Kind kind) {
  if (!nextIs(kind))
    throw Unsupported();
  Operand operand = operands.front();
  operands.erase(operands.begin());
  return operand;
}

Operand Instruction::optionalPredicate() {
  if (nextIs(Operand::Predicate))
    return next();
  return {.kind = Operand::Predicate, .index = TruePredicate};
}

} // namespace sm_90
