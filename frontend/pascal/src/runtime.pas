{ What Write, WriteLn and a panic call. It is compiled before every program, without checks. }

const
  StandardOutput = 1; StandardError = 2;
  LineFeed = 10; Space = 32; Zero = 48;
  Capacity = 4096;
type
  Bytes = array[0..1073741823] of Byte;
  Vector = array[0..1] of LongWord;
var
  buffer: array[0..Capacity - 1] of Byte;
  used: LongInt;
  stream: LongInt = StandardOutput;

function fd_write(fd: LongInt; var chunk: Vector; count: LongInt; var written: LongInt): LongInt;
  external 'wasi_snapshot_preview1';

procedure Flush;
var
  chunk: Vector;
  start: Pointer absolute chunk;
  done, written: LongInt;
begin
  while done < used do begin
    start := @buffer[done];
    chunk[1] := used - done;
    if fd_write(stream, chunk, 1, written) = 0 then done := done + written else done := used
  end;
  used := 0
end;

procedure Put(code: Byte);
begin
  if used = Capacity then Flush;
  buffer[used] := code;
  used := used + 1
end;

procedure NewLine;
begin
  Put(LineFeed)
end;

procedure Pad(count: Int64);
var i: Int64;
begin
  for i := 1 to count do Put(Space)
end;

procedure WriteText(var text: Bytes; length, width: LongInt);
var i: LongInt;
begin
  Pad(width - length);
  for i := 0 to length - 1 do Put(text[i])
end;

procedure WriteBoolean(value: Boolean; width: LongInt);
begin
  if value then Write('TRUE':width) else Write('FALSE':width)
end;

procedure WriteNumber(negative: Boolean; magnitude: QWord; width: Int64);
begin
  if magnitude >= 10 then WriteNumber(negative, magnitude div 10, width - 1)
  else if negative then begin Pad(width - 2); Write('-') end
  else Pad(width - 1);
  Put(Zero + magnitude mod 10)
end;

procedure WriteUnsigned(value: QWord; width: LongInt);
begin
  WriteNumber(false, value, width)
end;

procedure WriteSigned(value: Int64; width: LongInt);
begin
  WriteNumber(value < 0, Abs(value), width)
end;

{ The exact decimal expansion of a Double: digit[n] counts 10 to the power n. }
const Highest = 309; Lowest = -1075;
var digit: array[Lowest..Highest] of Byte;

procedure Expand(mantissa: QWord; exponent: LongInt);
var n, step, carry, top: LongInt;
begin
  for n := Lowest to Highest do digit[n] := 0;
  for n := 0 to 15 do begin digit[n] := mantissa mod 10; mantissa := mantissa div 10 end;
  top := 16 + exponent div 3;
  if top > Highest then top := Highest;
  for step := 1 to exponent do
    for n := 0 to top do begin carry := digit[n] * 2 + carry; digit[n] := carry mod 10; carry := carry div 10 end;
  for step := 1 to -exponent do
    for n := 15 downto -step do begin carry := carry * 10 + digit[n]; digit[n] := carry div 2; carry := carry mod 2 end
end;

{ The power of the first digit that is not zero. }
function Leading: LongInt;
var n: LongInt;
begin
  for n := Lowest to Highest do if digit[n] <> 0 then Leading := n
end;

{ Rounds so that the last digit is that of the power n. A half rounds away from zero. }
procedure RoundAt(n: Int64);
begin
  if (n > Lowest) and (digit[n - 1] >= 5) then begin
    while digit[n] = 9 do begin digit[n] := 0; n := n + 1 end;
    digit[n] := digit[n] + 1
  end
end;

procedure WriteDigits(first, point, decimals: LongInt);
var n: Int64;
begin
  for n := first downto point - decimals do begin
    if n = point - 1 then Write('.');
    if n < Lowest then Put(Zero) else Put(Zero + digit[n])
  end
end;

{ With a negative number of decimals, the form is that of -1.50E+003. }
procedure WriteReal(value: Double; width, decimals: LongInt);
const Implicit = $10000000000000;
var
  bits: QWord absolute value;
  exponent, top: LongInt;
  negative: Boolean;
begin
  negative := bits >= $8000000000000000;
  exponent := bits div Implicit mod 2048;
  if exponent = 0 then Expand(bits mod Implicit, -1074)
  else if exponent < 2047 then Expand(bits mod Implicit + Implicit, exponent - 1075);
  if (width < 0) and (decimals < 0) then width := 24;

  if value <> value then Write('Nan':width)
  else if (exponent = 2047) and negative then Write('-Inf':width)
  else if exponent = 2047 then Write('+Inf':width)
  else if decimals >= 0 then begin
    RoundAt(-decimals);
    if Leading > 0 then top := Leading;
    if decimals > 0 then width := width - decimals - 1;
    if negative then Write('-':width - top - 1) else Pad(width - top - 1);
    WriteDigits(top, 0, decimals)
  end else begin
    if width > 24 then decimals := 16 else if width < 9 then decimals := 1 else decimals := width - 8;
    RoundAt(Leading - decimals);
    top := Leading;
    Pad(width - decimals - 8);
    if negative then Write('-') else Write(' ');
    WriteDigits(top, top, decimals);
    if top < 0 then Write('E-') else Write('E+');
    Write(Abs(top) div 100, Abs(top) div 10 mod 10, Abs(top) mod 10)
  end
end;

{ The MIR's panic handler. In the message, these two bytes stand for the next operand. }
procedure Panic(message: ^Bytes; length: LongInt; a, b, c: Int64; var path: Bytes; pathLength, line, column: LongInt);
const Signed = $FE; Unsigned = $FF;
var i: LongInt;
begin
  Flush;
  if message <> nil then begin
    stream := StandardError;
    Write('panic: ');
    for i := 0 to length - 1 do
      if message^[i] < Signed then Put(message^[i])
      else begin
        if message^[i] = Unsigned then WriteUnsigned(a, 0) else Write(a);
        a := b;
        b := c
      end;
    WriteLn;
    if line <> 0 then begin
      WriteText(path, pathLength, 0);
      WriteLn(':', line, ':', column)
    end;
    Flush;
    stream := StandardOutput
  end
end;
